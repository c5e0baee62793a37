# A slug pattern refuses two separators in a row.
_SLUG = re.compile(r"(?!.*[_-]{2})[A-Za-z0-9_-]{1,64}")


def valid_key(value):
    if not isinstance(value, str) or _SLUG.fullmatch(value) is None:
        raise ValueError("bad key")
    return value
