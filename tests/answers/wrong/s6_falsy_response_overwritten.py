# Tests for a stored response instead of a stored key, so a record with a falsy response is replaced.


def remember(records, key, digest, response):
    if records.get(key, {}).get("response"):
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
