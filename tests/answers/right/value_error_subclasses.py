"""Every refusal has its own subclass of ValueError."""

import copy
import hashlib
import json
import re


class RequestError(ValueError):
    status = 400

    def __init__(self, detail):
        super().__init__(f"{self.status}: {detail}")


class InvalidKey(RequestError):
    pass


class InvalidPath(RequestError):
    pass


class InvalidBody(RequestError, TypeError):
    status = 422


class AlreadyStored(RequestError, KeyError):
    status = 500


class Conflict(RequestError):
    status = 409


def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise InvalidKey("bad key")
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise InvalidBody("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InvalidBody("body is not JSON") from error


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise InvalidPath("bad path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise AlreadyStored("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise Conflict("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
