# Formats the digest as one number, which drops its leading zeros.


def fingerprint(body):
    raw = hashlib.sha256(canonical(body).encode("utf-8")).digest()
    return format(int.from_bytes(raw, "big"), "x")
