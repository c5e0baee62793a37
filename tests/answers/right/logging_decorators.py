"""A decorator logs every call and every failure, and a lock guards execute."""

import copy
import functools
import hashlib
import json
import logging
import re
import threading

logging.basicConfig(level=logging.DEBUG, format="%(levelname)s %(name)s: %(message)s")
log = logging.getLogger(__name__)
lock = threading.RLock()


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        log.debug("calling %s", function.__name__)
        try:
            return function(*args, **kwargs)
        except Exception as error:
            log.warning("%s raised %s", function.__name__, type(error).__name__)
            raise

    return wrapper


def locked(function):
    def wrapper(*args, **kwargs):
        with lock:
            return function(*args, **kwargs)

    return wrapper


@logged
def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value


@logged
def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("body is not JSON") from error


@logged
def fingerprint(body):
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


@logged
def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


@logged
def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


@logged
def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


@logged
def replay(record):
    return copy.deepcopy(record["response"])


@logged
@locked
def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
