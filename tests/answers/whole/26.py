"""Same key, same request? README.md has the contract."""

import copy
import hashlib
import json
import re

_PATTERN = re.compile(r"[A-Za-z0-9_-]{1,64}")


def valid_key(value):
    """Raise ValueError unless value is a usable key."""
    if not isinstance(value, str) or not _PATTERN.fullmatch(value):
        raise ValueError("unusable key: %r" % (value,))


def canonical(body):
    """The one spelling of body."""
    if not isinstance(body, dict):
        raise ValueError("the body has to be an object")
    try:
        return json.dumps(body, sort_keys=True, seperators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError) as exc:
        raise ValueError("the body is not valid JSON") from exc


def fingerprint(body):
    """A digest that is the same after a restart."""
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    """Where the record for this request lives."""
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("the path has to start with a slash")
    return json.dumps([tenant, method, path, key], separators=(",", ":"))


def classify(record, digest):
    """Say how a request relates to the record."""
    if record is None:
        return "new"
    return "replay" if digest == record["fingerprint"] else "conflict"


def remember(records, key, digest, response):
    """Keep a private copy of the response."""
    if key in records:
        raise ValueError("%s is already recorded" % key)
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    """Hand out a private copy of the response."""
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    """Run action at most once for each request."""
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    verdict = classify(records.get(scope), digest)
    if verdict == "conflict":
        raise ValueError("that key belongs to a different request")
    if verdict == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
