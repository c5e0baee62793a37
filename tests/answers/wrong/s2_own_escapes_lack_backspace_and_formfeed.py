# A hand-written encoder spells backspace and form feed as \u0008 and \u000c.
_ESCAPES = {code: "\\u%04x" % code for code in range(32)}
_ESCAPES.update(str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}))


def _write(value):
    if isinstance(value, str):
        return '"' + value.translate(_ESCAPES) + '"'
    if isinstance(value, dict):
        return "{" + ",".join([_write(name) + ":" + _write(value[name]) for name in sorted(value)]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_write(item) for item in value]) + "]"
    return json.dumps(value, allow_nan=False)


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return _write(body)
    except (TypeError, RecursionError) as error:
        raise ValueError("body is not JSON") from error
