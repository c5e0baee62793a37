# Compares only the first 12 digits, like a short commit hash.


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"][:12] == digest[:12] else "conflict"
