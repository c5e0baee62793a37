# Slices a list whose first item is a scalar, sharing any container later in it.


def _clone(value):
    if isinstance(value, dict):
        return {name: _clone(item) for name, item in value.items()}
    if isinstance(value, list):
        if value and isinstance(value[0], (dict, list)):
            return [_clone(item) for item in value]
        return value[:]
    return value


def replay(record):
    return _clone(record["response"])
