"""Same key, same request? README.md has the contract."""
from hashlib import sha256
from json import dumps


def valid_key(value):
    if not isinstance(value, str):
        raise TypeError("expected str")
    stripped = value.replace("_", "").replace("-", "")
    if len(value) > 64 or not stripped.isalnum():
        raise ValueError("invalid key")
    return value


def canonical(body):
    ordered = {}
    for k in sorted(body):
        ordered[k] = body[k]
    return dumps(ordered, separators=(",", ":"))


def fingerprint(body):
    return sha256(canonical(body).encode("utf8")).hexdigest()


def scoped_key(tenant, method, path, key):
    return dumps([tenant, method.upper(), path, key])


def classify(record, digest):
    if record is None:
        return "new"
    if record["fingerprint"] == digest:
        return "replay"
    # different body so it is a different request
    return "new"


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    raise NotImplementedError


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    raise NotImplementedError


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    raise NotImplementedError
