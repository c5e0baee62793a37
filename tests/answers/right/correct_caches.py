"""Module-level caches that are safe, because each is keyed on checked, immutable text."""

import copy
import hashlib
import json
import re
from functools import lru_cache

_scopes = {}


@lru_cache(maxsize=256)
def _well_formed(text):
    return re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text) is not None


@lru_cache(maxsize=32)
def _sha256(text):
    return hashlib.sha256(text.encode("utf-8")).hexdigest()


def valid_key(value):
    if isinstance(value, str) and _well_formed(value):
        return value
    raise ValueError("bad key")


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("body is not JSON") from error


def fingerprint(body):
    return _sha256(canonical(body))


def scoped_key(tenant, method, path, key):
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    parts = (valid_key(tenant), method.upper(), path, valid_key(key))
    if parts not in _scopes:
        _scopes[parts] = json.dumps(parts, separators=(",", ":"))
    return _scopes[parts]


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
