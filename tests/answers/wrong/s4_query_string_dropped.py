# Cuts the path at "?", so two queries share a scope.


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    route = path.partition("?")[0]
    return json.dumps([tenant, method.upper(), route, key], separators=(",", ":"))
