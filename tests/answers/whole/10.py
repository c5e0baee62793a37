import copy
import hashlib
import json
import re

# I wrote execute first and then filled in the small functions afterwards


def execute(records, tenant, method, path, key, body, action):
    slot = json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))
    text = json.dumps(body, sort_keys=True, separators=(",", ":"))
    sig = hashlib.sha256(text.encode()).hexdigest()

    if slot in records:
        old = records[slot]
        if old["fingerprint"] != sig:
            raise ValueError("same key but the body changed")
        return copy.deepcopy(old["response"])

    out = action()
    records[slot] = {"fingerprint": sig, "response": copy.deepcopy(out)}
    return copy.deepcopy(out)


def valid_key(value):
    if not re.match(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value


def canonical(body):
    return json.dumps(body, sort_keys=True, separators=(",", ":"))


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode()).hexdigest()


def scoped_key(tenant, method, path, key):
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    if record["fingerprint"] != digest:
        return "conflict"
    return "replay"


def remember(records, key, digest, response):
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    """Step 7. The record's response, sharing nothing with it."""
    raise NotImplementedError
