# Accepts a second store in silence when both digest and response are equal to the first.


def remember(records, key, digest, response):
    record = {"fingerprint": digest, "response": copy.deepcopy(response)}
    if records.setdefault(key, record) != record:
        raise ValueError("already stored")
