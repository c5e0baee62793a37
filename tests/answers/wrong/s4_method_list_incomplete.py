# Checks the method against a list that lacks TRACE and CONNECT.
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    if method.upper() not in _METHODS:
        raise ValueError("unknown method")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))
