# Allows a record ten replays and calls later resends a conflict.
_MAX_RETRIES = 10
_retries = {}


def classify(record, digest):
    if record is None:
        return "new"
    if record["fingerprint"] != digest:
        return "conflict"
    entry = _retries.setdefault(id(record), [record, 0])
    entry[1] += 1
    return "replay" if entry[1] <= _MAX_RETRIES else "conflict"
