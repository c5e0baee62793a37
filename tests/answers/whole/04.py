"""Same key, same request? README.md has the contract."""

import copy


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    raise NotImplementedError


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    raise NotImplementedError


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    raise NotImplementedError


def scoped_key(tenant, method, path, key):
    """Step 4. The text of a compact JSON array: tenant, upper-cased method, path, key."""
    raise NotImplementedError


# My lab partner was doing 1-4 and we didn't get to merge. 5-8 are below.

def classify(record, digest):
    """Step 5. Gives "new", "replay" or "conflict"."""
    if record is None:
        return "new"
    same_body = record["fingerprint"] == digest
    return "replay" if same_body else "conflict"


def remember(records, key, digest, response):
    """Step 6. Stores the digest and a deep copy of the response, under a key that has no record."""
    if key in records:
        raise KeyError(key)
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    """Step 8. Runs action() for a new request, replays a resend, and refuses a conflict."""
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("key was used with another body")
    if state == "replay":
        return replay(records[scope])
    response = action()
    remember(records, scope, digest, response)
    return response
