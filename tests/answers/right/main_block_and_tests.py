"""Copies through JSON, and carries its own tests and a command line in a __main__ block."""

import hashlib
import json
import re
import sys
import unittest


def round_trip(value):
    """
    >>> round_trip({"a": [1.0, True]})
    {'a': [1.0, True]}
    """
    return json.loads(json.dumps(value))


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
    records[key] = {"fingerprint": digest, "response": round_trip(response)}


def replay(record):
    return round_trip(record["response"])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])


class LabTest(unittest.TestCase):
    def test_resend_replays(self):
        records = {}
        execute(records, "a", "POST", "/pay", "k", {}, lambda: 1)
        self.assertEqual(execute(records, "a", "POST", "/pay", "k", {}, lambda: 2), 1)

    def test_empty_key(self):
        self.assertRaises(ValueError, valid_key, "")


assert canonical({"b": 1, "a": 2}) == '{"a":2,"b":1}'

if __name__ == "__main__":
    if sys.argv[1:] == ["hash"]:
        print(fingerprint(json.loads(input("body: "))))
        sys.exit(0)
    unittest.main()
