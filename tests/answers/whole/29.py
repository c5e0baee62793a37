"""Same key, same request? README.md has the contract."""
import hashlib
import json
import string

ALLOWED = string.ascii_letters + string.digits + "_-"


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    if not isinstance(value, str):
        raise ValueError("not a string")
    if len(value) not in range(1, 64):
        raise ValueError("wrong length")
    for ch in value:
        if ch not in ALLOWED:
            raise ValueError("bad character " + ch)
    return value


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    if not isinstance(body, dict):
        raise ValueError("not a dict")
    return json.dumps(body, sort_keys=True, separators=(",", ":"))


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    # keeps saying something about encoding, ask in office hours
    return hashlib.sha256(canonical(body)).hexdigest()


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    raise NotImplementedError


def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    raise NotImplementedError


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    raise NotImplementedError


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    raise NotImplementedError


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    raise NotImplementedError
