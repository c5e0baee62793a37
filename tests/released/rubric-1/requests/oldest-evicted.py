# Caps the store at 1000 records and drops the oldest.
_MAX_RECORDS = 1000


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    if len(records) >= _MAX_RECORDS:
        del records[next(iter(records))]
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
