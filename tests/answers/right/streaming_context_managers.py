"""Streams the text into the hash, translates errors in a context manager, and dispatches its copy by type."""

import hashlib
import hmac
import json
import re
from contextlib import contextmanager
from functools import singledispatch

__all__ = ["valid_key", "canonical", "fingerprint", "scoped_key", "classify", "remember", "replay", "execute"]


@contextmanager
def _as_value_error():
    try:
        yield
    except (TypeError, RecursionError) as error:
        raise ValueError("body is not JSON") from error


def _pieces(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    with _as_value_error():
        yield from encoder.iterencode(body)


@singledispatch
def _copy(value):
    return value


@_copy.register(list)
def _(value):
    return list(map(_copy, value))


@_copy.register(dict)
def _(value):
    return dict(zip(value, map(_copy, value.values())))


def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value


def canonical(body):
    return "".join(_pieces(body))


def fingerprint(body):
    hasher = hashlib.sha256()
    for piece in _pieces(body):
        hasher.update(piece.encode("utf-8"))
    return "".join(f"{byte:02x}" for byte in hasher.digest())


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if hmac.compare_digest(record["fingerprint"].encode(), digest.encode()) else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": _copy(response)}


def replay(record):
    return _copy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
