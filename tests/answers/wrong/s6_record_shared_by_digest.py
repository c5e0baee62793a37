# Saves memory by reusing the record of another key with the same digest, response and all.


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    for record in records.values():
        if record["fingerprint"] == digest:
            records[key] = record
            return
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
