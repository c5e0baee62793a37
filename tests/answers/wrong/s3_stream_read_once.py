# Reads one 64 KiB block with no loop, so the rest of a huge body is not hashed.
import io


def fingerprint(body):
    stream = io.BytesIO(canonical(body).encode("utf-8"))
    hasher = hashlib.sha256()
    hasher.update(stream.read(65536))
    return hasher.hexdigest()
