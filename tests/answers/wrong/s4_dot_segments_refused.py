# Guards against path traversal, refusing a path with a ".." segment.


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    if ".." in path.split("/"):
        raise ValueError("path traversal")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))
