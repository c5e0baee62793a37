"""Same key, same request? README.md has the contract."""
import hashlib
import json
import re


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    if type(value) is str and re.fullmatch("[0-9A-Za-z_-]{1,64}", value):
        return value
    raise ValueError("not a valid key")


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    if type(body) is not dict:
        raise ValueError("not a dict")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    except TypeError:
        raise ValueError("not JSON")


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    return hashlib.sha256(bytes(canonical(body), "utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    valid_key(key)
    if not path.startswith("/"):
        raise ValueError("not a path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    if record["fingerprint"] == digest:
        return "replay"
    elif record["fingerprint"] != digest:
        return "conflict"
    else:
        return "new"


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    # records[key] = ...
    raise NotImplementedError


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    raise NotImplementedError


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    raise NotImplementedError
