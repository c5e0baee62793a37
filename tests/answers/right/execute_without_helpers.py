"""execute does all of its own work and calls none of the earlier steps."""

import copy
import hashlib
import json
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
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    if type(body) != dict:
        raise ValueError("body")
    try:
        text = json.dumps(body, allow_nan=False, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    except Exception:
        raise ValueError("body")
    for part in (key, tenant):
        if type(part) != str or part == "" or len(part) > 64 or re.search("[^a-zA-Z0-9_-]", part):
            raise ValueError("key")
    if type(path) != str or len(path) == 0 or path[0] != "/":
        raise ValueError("path")
    h = hashlib.sha256()
    h.update(text.encode("utf8"))
    slot = '["' + tenant + '","' + method.upper() + '",' + json.dumps(path) + ',"' + key + '"]'
    if slot in records.keys():
        if records[slot]["fingerprint"] != h.hexdigest():
            raise ValueError("conflict")
        return copy.deepcopy(records[slot]["response"])
    result = action()
    records.update({slot: {"fingerprint": h.hexdigest(), "response": copy.deepcopy(result)}})
    return copy.deepcopy(result)
