# Forbids punctuation and whitespace rather than listing what is allowed, so NUL, ESC and DEL pass.
import string

_FORBIDDEN = set(string.punctuation + string.whitespace) - {"_", "-"}


def valid_key(value):
    if not isinstance(value, str) or not 1 <= len(value) <= 64:
        raise ValueError("bad key")
    if not value.isascii() or any(c in _FORBIDDEN for c in value):
        raise ValueError("bad character in key")
    return value
