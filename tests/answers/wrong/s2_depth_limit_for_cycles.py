# Detects cycles by a depth limit of 64, so a deeper honest body is refused.
_MAX_DEPTH = 64


def _check_depth(value, depth):
    if depth > _MAX_DEPTH:
        raise ValueError("body is circular")
    if isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, depth + 1)


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    _check_depth(body, 0)
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
