"""Writes its JSON by hand and never imports json."""

from copy import deepcopy
from hashlib import sha256
from math import isfinite

SHORT = {'"': '\\"', "\\": "\\\\", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def quote(text, ascii_only=False):
    out = []
    for ch in text:
        code = ord(ch)
        if ch in SHORT:
            out.append(SHORT[ch])
        elif ascii_only and code > 0xFFFF:
            high, low = divmod(code - 0x10000, 0x400)
            out.append("\\u%04x\\u%04x" % (0xD800 + high, 0xDC00 + low))
        elif code < 32 or (ascii_only and code > 126):
            out.append("\\u%04x" % code)
        else:
            out.append(ch)
    return '"' + "".join(out) + '"'


def write(value, parents):
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) or (isinstance(value, float) and isfinite(value)):
        return repr(value)
    if isinstance(value, str):
        return quote(value)
    if id(value) in parents:
        raise ValueError("cycle")
    parents = parents | {id(value)}
    if isinstance(value, list):
        return "[" + ",".join([write(item, parents) for item in value]) + "]"
    if isinstance(value, dict) and all(isinstance(name, str) for name in value):
        return "{" + ",".join([quote(name) + ":" + write(value[name], parents) for name in sorted(value)]) + "}"
    raise ValueError("not JSON")


def valid_key(value):
    if isinstance(value, str) and 0 < len(value) < 65:
        if all("a" <= c <= "z" or "A" <= c <= "Z" or "0" <= c <= "9" or c in "_-" for c in value):
            return value
    raise ValueError("bad key")


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("not an object")
    return write(body, frozenset())


def fingerprint(body):
    return sha256(bytes(canonical(body), "utf-8")).digest().hex()


def scoped_key(tenant, method, path, key):
    if not isinstance(path, str) or path.find("/") != 0:
        raise ValueError("bad path")
    parts = valid_key(tenant), method.upper(), path, valid_key(key)
    return "[%s]" % ",".join(quote(part, ascii_only=True) for part in parts)


def classify(record, digest):
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": deepcopy(response)}


def replay(record):
    return deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
