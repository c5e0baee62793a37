# Rounds floats to ten places to remove noise, so close amounts share one text.


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        tidy = json.loads(json.dumps(body), parse_float=lambda text: round(float(text), 10))
        return json.dumps(tidy, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
