# Caches by id(body), so a body edited in place keeps its old digest.
_digests = {}


def fingerprint(body):
    if id(body) not in _digests:
        # Holding the body keeps its id from being reused.
        _digests[id(body)] = (body, hashlib.sha256(canonical(body).encode("utf-8")).hexdigest())
    return _digests[id(body)][1]
