# Checks a copy encoded with errors="ignore", so an emoji or a zero-width space inside a key passes.


def valid_key(value):
    if not isinstance(value, str) or len(value) > 64:
        raise ValueError("bad key")
    if not re.fullmatch(rb"[A-Za-z0-9_-]+", value.encode("ascii", errors="ignore")):
        raise ValueError("bad key")
    return value
