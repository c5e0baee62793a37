"""Same key, same request? README.md has the contract."""

# did the dictionary ones first, coming back to the json ones


def valid_key(value):
    if not isinstance(value, str):
        raise ValueError("Key has to be a string")
    if not value.isalnum():
        raise ValueError("Key has to be letters and numbers")
    return value


def canonical(body):
    raise NotImplementedError


def fingerprint(body):
    raise NotImplementedError


def scoped_key(tenant, method, path, key):
    raise NotImplementedError


def classify(record, digest):
    if record is None:
        return "new"
    elif record["fingerprint"] == digest:
        return "replay"
    else:
        return "conflict"


def remember(records, key, digest, response):
    entry = {}
    entry["fingerprint"] = digest
    entry["response"] = response
    records[key] = entry


def replay(record):
    result = record["response"]  # new variable so the original is safe
    return result


def execute(records, tenant, method, path, key, body, action):
    raise NotImplementedError
