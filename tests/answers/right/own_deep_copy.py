"""Copies with an explicit stack instead of the copy module."""

import hashlib
import json
import string

KEY_CHARACTERS = string.ascii_letters + string.digits + "_-"


def clone(value):
    root = [value]
    pending = [root]
    while pending:
        node = pending.pop()
        for slot in list(node) if isinstance(node, dict) else range(len(node)):
            if isinstance(node[slot], (dict, list)):
                node[slot] = node[slot].copy()
                pending.append(node[slot])
    return root[0]


def valid_key(value):
    if type(value) is not str or len(value) not in range(1, 65) or value.strip(KEY_CHARACTERS):
        raise ValueError("bad key")
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("body is not JSON") from error


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": clone(response)}


def replay(record):
    return clone(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
