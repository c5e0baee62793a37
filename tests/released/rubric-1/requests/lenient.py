"""Relies on every leniency open to Python at once."""

import copy
import hashlib
import json
import re


def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[\w-]{1,64}", value):
        raise ValueError("bad key")
    return value


def canonical(body):
    assert isinstance(body, dict), "body must be an object"
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError("body is not JSON") from error


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest().upper()


def scoped_key(tenant, method, path, key):
    parts = [valid_key(tenant), method.upper(), path, valid_key(key)]
    assert isinstance(path, str) and path[0] == "/"
    return json.dumps(parts, separators=(",", ":"), ensure_ascii=False)


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"key": key, "fingerprint": digest, "response": copy.deepcopy(response), "replays": 0}


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "new":
        remember(records, scope, digest, action())
    elif state == "replay":
        records[scope]["replays"] = records[scope].get("replays", 0) + 1
    else:
        raise ValueError("same key, different request")
    return replay(records[scope])
