"""Relies on a leniency: remember adds non-JSON fields, and a flag that lets replay skip a copy."""

import copy
import datetime
import hashlib
import json
import pickle
import re


def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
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
    snapshot = pickle.dumps(response)
    records[key] = {
        "fingerprint": digest,
        "response": pickle.loads(snapshot),
        "snapshot": snapshot,
        "mutable": isinstance(response, (dict, list)),
        "stored_at": datetime.datetime.now(datetime.timezone.utc),
    }


def replay(record):
    if record.get("mutable", True):
        return copy.deepcopy(record["response"])
    return record["response"]


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
