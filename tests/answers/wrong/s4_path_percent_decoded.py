# Decodes percent escapes, so /a%2Fb and /a/b share a scope.
from urllib.parse import unquote


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), unquote(path), key], separators=(",", ":"))
