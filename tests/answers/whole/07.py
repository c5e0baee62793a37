import copy
import hashlib
import json
import re

KEY_RE = re.compile("^[a-zA-Z0-9_-]{1,64}$")


def _to_json(obj):
    return json.dumps(obj, sort_keys=True, separators=(",", ":"), ensure_ascii=True, allow_nan=False)


def _check_path(path):
    if isinstance(path, str) and path.startswith("/"):
        return path
    raise ValueError("bad path")


def valid_key(value):
    if not (isinstance(value, str) and KEY_RE.match(value)):
        raise ValueError("bad key")
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError("bad body")
    try:
        return _to_json(body)
    except TypeError as e:  # sets, bytes. nan and cycles are ValueError already
        raise ValueError("bad body") from e


def fingerprint(body):
    m = hashlib.sha256()
    m.update(canonical(body).encode("utf-8"))
    return m.hexdigest()


def scoped_key(tenant, method, path, key):
    return _to_json([valid_key(tenant), method.upper(), _check_path(path), valid_key(key)])


def classify(record, digest):
    if record is None:
        return "new"
    elif digest == record["fingerprint"]:
        return "replay"
    else:
        return "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already remembered")
    record = {"fingerprint": digest, "response": copy.deepcopy(response)}
    records[key] = record
    return record


def replay(record):
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    # both of these can raise, so do them before anything runs
    k = scoped_key(tenant, method, path, key)
    d = fingerprint(body)

    state = classify(records.get(k), d)
    if state == "new":
        remember(records, k, d, action())
    elif state == "conflict":
        raise ValueError("conflict on " + k)
    return replay(records[k])
