# Treats a top-level null member as absent.


def fingerprint(body):
    if isinstance(body, dict):
        body = {name: value for name, value in body.items() if value is not None}
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()
