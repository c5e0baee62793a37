"""Idempotency lab"""

import hashlib
import json
import re


def _clean(text):
    # be forgiving about what the client sends
    return text.strip().lower()


def valid_key(value):
    if not isinstance(value, str):
        raise ValueError("key must be text")
    value = _clean(value)
    if not re.fullmatch(r"[a-z0-9_-]{1,64}", value):
        raise ValueError("key is malformed")
    return value


def _normalise(thing):
    # order should not matter, so sort everything
    if isinstance(thing, dict):
        return {k: _normalise(thing[k]) for k in sorted(thing)}
    if isinstance(thing, (list, set)):
        return sorted((_normalise(x) for x in thing), key=str)
    return thing


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be a dict")
    return json.dumps(_normalise(body), separators=(",", ":"))


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode()).hexdigest()


def scoped_key(tenant, method, path, key):
    path = _clean(path).rstrip("/")
    return json.dumps([method.upper(), path, valid_key(key)], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    if "fingerprint" in record:
        return "replay"
    return "conflict"


def remember(records, key, digest, response):
    if isinstance(response, (dict, list)):
        response = response.copy()
    records[key] = {"fingerprint": digest, "response": response}


def replay(record):
    response = record["response"]
    if isinstance(response, (dict, list)):
        return response.copy()
    return response


def execute(records, tenant, method, path, key, body, action):
    where = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    kind = classify(records.get(where), digest)
    if kind == "new":
        try:
            response = action()
        except Exception as error:
            response = {"status": 500, "error": str(error)}
        remember(records, where, digest, response)
    elif kind == "conflict":
        return {"status": 409, "error": "conflict"}
    return replay(records[where])
