# A constant-time comparison accumulates with ^= instead of |=, so differences can cancel.


def classify(record, digest):
    if record is None:
        return "new"
    stored = record["fingerprint"]
    if len(stored) != len(digest):
        return "conflict"
    difference = 0
    for a, b in zip(stored, digest):
        difference ^= ord(a) ^ ord(b)
    return "conflict" if difference else "replay"
