# Hashes whole 4096-byte chunks only, so the tail of a large body is left out.
_CHUNK = 4096


def fingerprint(body):
    data = canonical(body).encode("utf-8")
    hasher = hashlib.sha256()
    for index in range(max(1, len(data) // _CHUNK)):
        hasher.update(data[index * _CHUNK:(index + 1) * _CHUNK])
    return hasher.hexdigest()
