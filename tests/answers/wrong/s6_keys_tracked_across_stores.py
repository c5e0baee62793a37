# Tracks used keys in a module-level set, so a second store cannot use a key of the first.
_used = set()


def remember(records, key, digest, response):
    if key in _used or key in records:
        raise ValueError("already stored")
    _used.add(key)
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
