# Idempotency keys
#
# Written answer 1: the old tests stay because a later change can break an earlier step.
# Written answer 2: the records are lost when the server restarts.

import copy
import hashlib
import json


def valid_key(value):
    if not isinstance(value, str):
        raise ValueError("The key is not a string.")
    if len(value) == 0 or len(value) >= 64:
        raise ValueError("The key is the wrong length.")
    bad_characters = [c for c in value if not c.isalnum() and c not in ("_", "-")]
    if len(bad_characters) > 0:
        raise ValueError("The key has bad characters.")
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("The body is not a dictionary.")
    try:
        json_text = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except Exception:
        raise ValueError("The body cannot be turned into JSON.")
    return json_text


def fingerprint(body):
    json_text = canonical(body)
    sha = hashlib.sha256(json_text.encode("utf-8"))
    return sha.hexdigest()


def scoped_key(tenant, method, path, key):
    checked_tenant = valid_key(tenant)
    checked_key = valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("The path is not valid.")
    if len(path) > 1 and path.endswith("/"):
        path = path[:-1]  # /orders/ is the same page as /orders
    return json.dumps([checked_tenant, method.upper(), path, checked_key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    stored_digest = record["fingerprint"]
    if stored_digest == digest:
        return "replay"
    else:
        return "conflict"


def remember(records, key, digest, response):
    if key in records:
        return  # leave the first record alone
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    record_key = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    record = records.get(record_key)
    request_type = classify(record, digest)

    if request_type == "new":
        response = action()
        remember(records, record_key, digest, response)
        return copy.deepcopy(response)
    elif request_type == "replay":
        return replay(record)
    else:
        raise ValueError("This key was used for a different request.")
