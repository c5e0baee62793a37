# Looks for the key without regard to case, so "K" cannot be stored after "k".


def remember(records, key, digest, response):
    if key.lower() in map(str.lower, records):
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
