# The cycle check never forgets a container, so one list used twice is refused.


def _check_cycles(value, seen):
    if isinstance(value, (dict, list)):
        if id(value) in seen:
            raise ValueError("circular reference")
        seen.add(id(value))
        for child in value.values() if isinstance(value, dict) else value:
            _check_cycles(child, seen)


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    _check_cycles(body, set())
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
