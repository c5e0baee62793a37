# Hashes the repr of a dict that JSON cannot hold instead of refusing it.


def fingerprint(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        text = canonical(body)
    except ValueError:
        text = repr(body)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()
