# Caches digests that have matched once, and then matches them against any record.
_verified = set()


def classify(record, digest):
    if record is None:
        return "new"
    if digest in _verified or record["fingerprint"] == digest:
        _verified.add(digest)
        return "replay"
    return "conflict"
