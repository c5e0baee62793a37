# A hand-written copy rebuilds numbers by isinstance, which turns True into 1.


def _rebuild(value):
    if isinstance(value, dict):
        return {name: _rebuild(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_rebuild(item) for item in value]
    for kind in (str, int, float, bool):
        if isinstance(value, kind):
            return kind(value)
    return value


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": _rebuild(response)}
