# Keeps only the first 255 characters of the path.
_MAX_PATH = 255


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path[:_MAX_PATH], key], separators=(",", ":"))
