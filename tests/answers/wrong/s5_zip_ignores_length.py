# Compares digit by digit with zip, so a prefix of the digest matches.


def classify(record, digest):
    if record is None:
        return "new"
    same = all(a == b for a, b in zip(record["fingerprint"], digest))
    return "replay" if same else "conflict"
