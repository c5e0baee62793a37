# The hand-typed alphabet lacks the capital W.
_ALLOWED = set("abcdefghijklmnopqrstuvwxyz" "ABCDEFGHIJKLMNOPQRSTUVXYZ" "0123456789_-")


def valid_key(value):
    if not isinstance(value, str) or not 1 <= len(value) <= 64:
        raise ValueError("bad key")
    if not set(value) <= _ALLOWED:
        raise ValueError("bad character in key")
    return value
