# Copies three levels of containers and shares whatever lies deeper.


def _snapshot(value, levels=3):
    if levels and isinstance(value, dict):
        return {name: _snapshot(item, levels - 1) for name, item in value.items()}
    if levels and isinstance(value, list):
        return [_snapshot(item, levels - 1) for item in value]
    return value


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": _snapshot(response)}
