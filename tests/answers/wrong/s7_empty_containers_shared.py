# The copy returns falsy values as they are, so empty lists and dicts stay shared.


def _clone(value):
    if not value:
        return value
    if isinstance(value, dict):
        return {name: _clone(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_clone(item) for item in value]
    return value


def replay(record):
    return _clone(record["response"])
