"""Same key, same request? README.md has the contract."""
import copy
import hashlib
import json
import re


def _require(condition, message):
    if not condition:
        raise ValueError(message)


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    _require(isinstance(value, str), "key: wrong type")
    _require(re.match(r"^[-_a-zA-Z0-9]{1,64}$", value), "key: wrong format")
    return value


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    _require(isinstance(body, dict), "body: wrong type")
    options = dict(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return json.dumps(body, **options)


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    return hashlib.sha256(canonical(body).encode()).hexdigest()


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    _require(isinstance(path, str) and path.startswith("/"), "path: no leading slash")
    scope = [valid_key(tenant), method.upper(), path, valid_key(key)]
    return json.dumps(scope, separators=(",", ":"))


def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    if record is None:
        return "new"
    if record["fingerprint"] == digest:
        return "replay"
    return "conflict"


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    _require(key not in records, "key: has a record")
    records[key] = copy.deepcopy({"fingerprint": digest, "response": response})


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    snapshot = record.copy()
    return snapshot["response"]


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    scope = scoped_key(tenant, method, path, key)
    state = classify(records.get(scope), fingerprint(body))
    _require(state != "conflict", "body: differs from the first one")
    if state == "new":
        response = action()
        remember(records, scope, fingerprint(body), response)
    return replay(records[scope])
