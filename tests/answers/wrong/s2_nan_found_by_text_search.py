# Looks for NaN and Infinity in the finished text, so a string with either word is refused.


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        text = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
    if "NaN" in text or "Infinity" in text:
        raise ValueError("number is not finite")
    return text
