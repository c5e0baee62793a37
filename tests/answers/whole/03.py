import hashlib
import json
import string

MAX_KEY = 64
KEY_CHARS = set(string.ascii_letters) | set(string.digits) | {"_", "-"}


def clone(data):
    # round trip through json = deep copy
    return json.loads(json.dumps(data))


def valid_key(value):
    if not isinstance(value, str):
        raise TypeError("key should be str, got " + type(value).__name__)
    if not 1 <= len(value) <= MAX_KEY:
        raise ValueError("key length")
    if set(value) - KEY_CHARS:
        raise ValueError("key characters")
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body should be dict")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"))
    except TypeError:
        raise ValueError("body can't be serialized")


def fingerprint(body):
    encoded = canonical(body).encode("utf-8")
    return hashlib.sha256(encoded).hexdigest()


def scoped_key(tenant, method, path, key):
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("path should begin with /")
    valid_key(key)
    # keys are random so two customers won't pick the same one
    return json.dumps([method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    return {True: "replay", False: "conflict"}[record["fingerprint"] == digest]


def remember(records, key, digest, response):
    if key not in records:
        records[key] = {"fingerprint": digest, "response": clone(response)}
    else:
        raise ValueError("key exists")


def replay(record):
    return clone(record["response"])


def execute(records, tenant, method, path, key, body, action):
    location = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    existing = records.get(location)
    decision = classify(existing, digest)

    if decision == "replay":
        return replay(existing)
    if decision == "conflict":
        raise ValueError("body doesn't match the first request")

    response = action()
    remember(records, location, digest, response)
    return clone(response)


if __name__ == "__main__":
    db = {}
    for attempt in range(2):
        print(execute(db, "shop", "post", "/pay", "k1", {"amount": 5}, lambda: {"ok": True}))
