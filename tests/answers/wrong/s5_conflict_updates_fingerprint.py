# Writes the latest digest into the record, so a refused request replays when it is sent again.


def classify(record, digest):
    if record is None:
        return "new"
    previous, record["fingerprint"] = record["fingerprint"], digest
    return "replay" if previous == digest else "conflict"
