"""Same key, same request? README.md has the contract."""
import copy
import hashlib
import json
import re

KEY_PATTERN = r"^[A-Za-z0-9_\-]{1,64}$"
COMPACT = (",", ":")


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    if isinstance(value, str) and re.match(KEY_PATTERN, value):
        return value
    raise ValueError("A key is 1-64 letters, digits, _ or -")


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    if not isinstance(body, dict):
        raise ValueError("The body must be a dict")
    try:
        return json.dumps(body, sort_keys=True, separators=COMPACT, allow_nan=False)
    except TypeError as err:
        raise ValueError(str(err))


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    for part in (tenant, key):
        valid_key(part)
    if not isinstance(path, str) or "/" not in path:
        raise ValueError("The path needs a /")
    return json.dumps([tenant, method.upper(), path, key], separators=COMPACT)


def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    if record is None:
        return "new"
    if record["fingerprint"] == digest:
        return "replay"
    return "conflict"


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    if key in records:
        raise ValueError("This key has a record")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    # "sharing nothing" -> take it out of the record
    return record.pop("response")


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    # ran out of time. plan: scope, fingerprint, classify, then if/elif/else
    raise NotImplementedError
