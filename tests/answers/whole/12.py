"""Same key, same request? README.md has the contract."""
import copy
import hashlib
import json
import re


def valid_key(value):
    # 1) type  2) pattern
    if not isinstance(value, str):
        raise ValueError("key must be a str")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("key must be 1..64 of A-Z a-z 0-9 _ -")
    return value


def canonical(body):
    # dumps already complains about things it can't do
    if not isinstance(body, dict):
        raise ValueError("body must be a dict")
    return json.dumps(body, sort_keys=True, separators=(",", ":"),
                      ensure_ascii=False, allow_nan=False)


def fingerprint(body):
    text = canonical(body)
    return hashlib.sha256(text.encode("ascii", "ignore")).hexdigest()


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("path must start with /")
    return ",".join([tenant, method.upper(), path, key])


def classify(record, digest):
    # nothing stored yet
    if not record or not record["response"]:
        return "new"
    # stored, so compare
    if record["fingerprint"] == digest:
        return "replay"
    return "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("can't overwrite a record")
    saved = copy.deepcopy(response)
    records[key] = {"fingerprint": digest, "response": saved}


def replay(record):
    saved = record["response"]
    return copy.deepcopy(saved)


def execute(records, tenant, method, path, key, body, action):
    sk = scoped_key(tenant, method, path, key)
    fp = fingerprint(body)
    state = classify(records.get(sk), fp)
    if state == "new":
        # put the record in first, then fill in the response
        remember(records, sk, fp, None)
        result = action()
        records[sk]["response"] = copy.deepcopy(result)
        return result
    elif state == "replay":
        return replay(records[sk])
    else:
        raise ValueError("key reused with a different body")
