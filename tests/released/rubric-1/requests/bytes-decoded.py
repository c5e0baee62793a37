# Decodes a bytes key, as if it were a raw header, instead of refusing it.


def valid_key(value):
    if isinstance(value, bytes):
        value = value.decode("ascii")
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value
