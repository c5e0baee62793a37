"""Same key, same request? README.md has the contract."""
import copy
import hashlib
import json


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    if isinstance(value, str) and 0 < len(value) < 65:
        if all(c.isalnum() or c in "-_" for c in value):
            return value
    return ValueError("key not allowed")


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    if not isinstance(body, dict):
        raise ValueError("body not allowed")
    return json.dumps(body, sort_keys=True, separators=(",", ": "), allow_nan=False)


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    h = hashlib.new("sha256")
    h.update(canonical(body).encode("utf-8"))
    return h.hexdigest()


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    # skipped for now
    raise NotImplementedError


def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    status = "new"
    if record is not None:
        status = "conflict"
        if record["fingerprint"] == digest:
            status = "replay"
    return status


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    already = key in records
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
    if already:
        raise ValueError("key already used")


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    return copy.deepcopy(record)["response"]


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    # needs step 4
    raise NotImplementedError
