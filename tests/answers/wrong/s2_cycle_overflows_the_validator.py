# A recursive check for NaN runs before json.dumps, so a cycle is a RecursionError.
import math


def _check_numbers(value):
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("number is not finite")
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_numbers(item)


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    _check_numbers(body)
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
