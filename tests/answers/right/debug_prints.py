"""A beginner's answer with the debugging prints left in, at import and in every call."""

import copy
import hashlib
import json
import sys

print("lab loaded!")


def valid_key(value):
    print("checking", ascii(value))
    if isinstance(value, str) == False:
        raise ValueError("not a string")
    if len(value) < 1 or len(value) > 64:
        raise ValueError("wrong length")
    for letter in value:
        if letter not in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-":
            print("bad letter", ord(letter), file=sys.stderr)
            raise ValueError("bad letter")
    return value


def canonical(body):
    if isinstance(body, dict) == False:
        raise ValueError("not a dict")
    try:
        text = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except:
        print("could not dump")
        raise ValueError("not json")
    print(json.dumps(body))
    return text


def fingerprint(body):
    answer = hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()
    print(answer, end=" ", flush=True)
    return answer


def scoped_key(tenant, method, path, key):
    parts = []
    parts.append(valid_key(tenant))
    parts.append(method.upper())
    if isinstance(path, str) and path.startswith("/"):
        parts.append(path)
    else:
        raise ValueError("bad path")
    parts.append(valid_key(key))
    sys.stdout.write("parts: " + ascii(parts) + "\n")
    return json.dumps(parts, separators=(",", ":"))


def classify(record, digest):
    print("classify")
    if record == None:
        return "new"
    elif record["fingerprint"] == digest:
        return "replay"
    else:
        return "conflict"


def remember(records, key, digest, response):
    if key in records:
        raise ValueError("already there")
    records[key] = {}
    records[key]["fingerprint"] = digest
    records[key]["response"] = copy.deepcopy(response)
    print("now", len(records), "records")
    return True


def replay(record):
    print("replaying...")
    return copy.deepcopy(record["response"])


def execute(records, tenant, method, path, key, body, action):
    print("-" * 20)
    s = scoped_key(tenant, method, path, key)
    f = fingerprint(body)
    what = classify(records.get(s), f)
    print("it is", what)
    if what == "new":
        result = action()
        remember(records, s, f, result)
        return copy.deepcopy(result)
    if what == "replay":
        return replay(records[s])
    raise ValueError("conflict")
