# Slices lists of more than 100 items for speed, sharing the items.
_LARGE = 100


def _clone(value):
    if isinstance(value, dict):
        return {name: _clone(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(value) if len(value) > _LARGE else [_clone(item) for item in value]
    return value


def replay(record):
    return _clone(record["response"])
