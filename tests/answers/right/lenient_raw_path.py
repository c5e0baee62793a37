"""Relies on a leniency: one encoder serves body and scope, so non-ASCII and DEL stay raw in a path."""

import copy
import hashlib
import json
import re


def to_json(value):
    try:
        return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except TypeError as error:
        raise ValueError(error)


def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value


def canonical(body):
    if isinstance(body, dict):
        return to_json(body)
    raise ValueError("body must be an object")


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    if isinstance(path, str) and path.startswith("/"):
        return to_json([valid_key(tenant), method.upper(), path, valid_key(key)])
    raise ValueError("bad path")


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
