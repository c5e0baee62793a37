"""Same key, same request? README.md has the contract."""
import hashlib
import json
import re
from copy import deepcopy
from functools import partial

_compact = partial(json.dumps, separators=(",", ":"))


def valid_key(value):
    if isinstance(value, str) and re.match(r"[A-Za-z0-9_-]{1,64}\Z", value):
        return value
    raise ValueError(f"{value!r} is not a key")


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("expected a JSON object")
    try:
        return _compact(body, sort_keys=True, allow_nan=False)
    except (TypeError, RecursionError) as e:
        raise ValueError(e) from None


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    if not (isinstance(path, str) and path.startswith("/")):
        raise ValueError(f"{path!r} is not a path")
    return _compact([tenant, method.upper(), path, valid_key(key)])


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError(f"{key} already has a record")
    records[key] = {"fingerprint": digest, "response": deepcopy(response)}


def replay(record):
    # .get so a blank record doesn't crash
    return deepcopy(record.get("response") or {})


def execute(records, tenant, method, path, key, body, action):
    scope, digest = scoped_key(tenant, method, path, key), fingerprint(body)
    if (state := classify(records.get(scope), digest)) == "conflict":
        raise ValueError("key reused for another body")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
