# Refuses NaN and Infinity by name and forgets -Infinity.


def _constant(name):
    if name in ("NaN", "Infinity"):
        raise ValueError(name + " is not JSON")


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        text = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
    json.loads(text, parse_constant=_constant)
    return text
