"""Same key, same request? README.md has the contract."""


def valid_key(value):
    """Step 1. Gives back a string of 1 to 64 letters, digits, _ and -. All else is a ValueError."""
    if len(value) > 64:
        raise ValueError("too long")
    if len(value) == 0:
        raise ValueError("too short")
    # TODO check the characters
    return value


def canonical(body):
    """Step 2. A dict as compact JSON with sorted members. What JSON cannot hold is a ValueError."""
    return str(body)


def fingerprint(body):
    """Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits."""
    # import sha256 ??
    raise NotImplementedError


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
