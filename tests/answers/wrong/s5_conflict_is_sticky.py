# Remembers that a record met a conflict and refuses the original request from then on.
_disputed = []


def classify(record, digest):
    if record is None:
        return "new"
    if any(record is other for other in _disputed):
        return "conflict"
    if record["fingerprint"] != digest:
        _disputed.append(record)
        return "conflict"
    return "replay"
