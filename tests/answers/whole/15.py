"""Same key, same request? README.md has the contract."""

import copy
import hashlib
import json
import re


def valid_key(value):
    """Check an idempotency key (or a tenant name).

    :raises ValueError: if it is not 1-64 allowed characters
    """
    if not isinstance(value, str):
        raise ValueError("key must be a string")
    if not re.fullmatch(r"[\w-]{1,64}", value, flags=re.ASCII):
        raise ValueError("key must match [A-Za-z0-9_-]{1,64}")
    return value


def canonical(body):
    """Members are sorted at every level. Arrays keep their order.

    :raises ValueError: if the body can't be written as JSON
    """
    if not isinstance(body, dict):
        raise TypeError("body must be a dict")
    try:
        return json.dumps(body, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    except (TypeError, ValueError) as problem:
        raise ValueError("body is not JSON") from problem


def fingerprint(body):
    """sha256 rather than hash(), which changes between runs."""
    utf8 = canonical(body).encode("utf-8")
    return hashlib.sha256(utf8).hexdigest()


def scoped_key(tenant, method, path, key):
    """An array, so that a separator inside the path can't confuse anything."""
    tenant, key = valid_key(tenant), valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("path must begin with /")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"), ensure_ascii=False)


def classify(record, digest):
    """new / replay / conflict"""
    if record is None:
        return "new"
    if record["fingerprint"] != digest:
        return "conflict"
    return "replay"


def remember(records, key, digest, response):
    """Never overwrites."""
    if key in records:
        raise ValueError("record exists")
    records[key] = {
        "fingerprint": digest,
        "response": copy.deepcopy(response),
    }


def replay(record):
    """Every caller gets their own copy."""
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    """If action raises we never reach remember, so the client can retry."""
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    record = records.get(scope)
    state = classify(record, digest)

    if state == "replay":
        return replay(record)
    if state == "conflict":
        raise ValueError("same key, different body")

    result = action()
    remember(records, scope, digest, result)
    return result
