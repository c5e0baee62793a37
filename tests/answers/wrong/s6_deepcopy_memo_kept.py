# Keeps deepcopy's memo in a default argument, so an object edited and stored again gets its old copy.


def remember(records, key, digest, response, _memo={}):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response, _memo)}
