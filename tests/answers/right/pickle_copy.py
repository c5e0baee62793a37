"""Copies through pickle, and asks forgiveness rather than permission."""

import hashlib
import json
import pickle
import re


def duplicate(value):
    return pickle.loads(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def valid_key(value):
    try:
        re.fullmatch("[-0-9A-Z_a-z]{1,64}", value).group()
    except (TypeError, AttributeError):
        raise ValueError("bad key") from None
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
    record = duplicate({"response": response, "fingerprint": digest})
    if records.setdefault(key, record) is not record:
        raise ValueError("already stored")
    return records


def replay(record):
    return duplicate(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    try:
        record = records[scope]
    except KeyError:
        record = remember(records, scope, digest, action())[scope]
    if classify(record, digest) != "replay":
        raise ValueError("conflict")
    return replay(record)
