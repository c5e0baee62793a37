# Caches under the parts run together, so tenant "ab" with key "c" gets the scope of tenant "a" with key "bc".
_scopes = {}


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    name = f"{tenant}{key} {method} {path}"
    if name not in _scopes:
        _scopes[name] = json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))
    return _scopes[name]
