# Looks for the digest among all the record's values, so a response equal to it counts as a match.


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if digest in record.values() else "conflict"
