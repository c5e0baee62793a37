# Collapses runs of slashes in the path.


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), re.sub(r"/+", "/", path), key], separators=(",", ":"))
