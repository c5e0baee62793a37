# Takes a record whose response is None for an unfinished one and calls it new.


def classify(record, digest):
    if record is None or ("response" in record and record["response"] is None):
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"
