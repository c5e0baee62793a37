# Measures the length after removing "_" and "-", so a key with separators may exceed 64 characters.


def valid_key(value):
    if not isinstance(value, str) or value == "":
        raise ValueError("key must be a non-empty string")
    core = value.replace("-", "").replace("_", "")
    if len(core) > 64 or not all(c.isascii() and c.isalnum() for c in core):
        raise ValueError("bad key")
    return value
