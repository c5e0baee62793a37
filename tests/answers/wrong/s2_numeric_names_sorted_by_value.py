# Sorts names made of digits as numbers, so "9" comes before "10".


def _in_order(pairs):
    if all(name.isdecimal() for name, _ in pairs):
        return dict(sorted(pairs, key=lambda pair: (int(pair[0]), pair[0])))
    return dict(sorted(pairs, key=lambda pair: pair[0]))


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        ordered = json.loads(json.dumps(body), object_pairs_hook=_in_order)
    except TypeError as error:
        raise ValueError("body is not JSON") from error
    return json.dumps(ordered, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
