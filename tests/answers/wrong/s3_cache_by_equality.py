# Reuses the last digest when the body compares equal, so True, 1 and 1.0 hash alike in succession.
_last = None


def fingerprint(body):
    global _last
    text = canonical(body)
    if _last is None or _last[0] != body:
        _last = (copy.deepcopy(body), hashlib.sha256(text.encode("utf-8")).hexdigest())
    return _last[1]
