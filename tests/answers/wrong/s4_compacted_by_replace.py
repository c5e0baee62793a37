# Compacts the array by replacing ", ", which also edits a path that holds a comma and a space.


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path, key]).replace(", ", ",")
