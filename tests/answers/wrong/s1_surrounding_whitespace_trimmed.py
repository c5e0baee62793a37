# Trims the key before checking it, so a padded key is accepted and comes back changed.


def valid_key(value):
    if not isinstance(value, str):
        raise ValueError("key must be a string")
    value = value.strip(" \t")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value
