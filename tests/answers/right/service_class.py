"""One service class, with its bound methods exported under the lab's names."""

import copy
import hashlib
import json
import re


class IdempotencyService:
    KEY = re.compile(r"\A[\w-]{1,64}\Z", re.ASCII)

    def __init__(self):
        self.encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)

    def valid_key(self, value):
        if isinstance(value, str) and self.KEY.match(value):
            return value
        raise ValueError("invalid key")

    def canonical(self, body):
        if not isinstance(body, dict):
            raise ValueError("expected an object")
        try:
            return self.encoder.encode(body)
        except TypeError as exc:
            raise ValueError(str(exc))

    def fingerprint(self, body):
        return hashlib.new("sha256", self.canonical(body).encode()).hexdigest()

    def scoped_key(self, tenant, method, path, key):
        if not (isinstance(path, str) and path[:1] == "/"):
            raise ValueError("invalid path")
        return json.dumps((self.valid_key(tenant), method.upper(), path, self.valid_key(key)), separators=(",", ":"))

    @staticmethod
    def classify(record, digest):
        if record is None:
            return "new"
        return {True: "replay", False: "conflict"}[record["fingerprint"] == digest]

    @staticmethod
    def remember(records, key, digest, response):
        if key in records:
            raise ValueError("duplicate")
        records[key] = dict(fingerprint=digest, response=copy.deepcopy(response))

    @classmethod
    def replay(cls, record):
        return copy.deepcopy(record)["response"]

    def __call__(self, records, tenant, method, path, key, body, action):
        scope, digest = self.scoped_key(tenant, method, path, key), self.fingerprint(body)
        handler = getattr(self, "_on_" + self.classify(records.get(scope), digest))
        return handler(records, scope, digest, action)

    def _on_new(self, records, scope, digest, action):
        self.remember(records, scope, digest, action())
        return self.replay(records[scope])

    def _on_replay(self, records, scope, digest, action):
        return self.replay(records[scope])

    def _on_conflict(self, records, scope, digest, action):
        raise ValueError("key reused with another body")


execute = _service = IdempotencyService()
valid_key = _service.valid_key
canonical = _service.canonical
fingerprint = _service.fingerprint
scoped_key = _service.scoped_key
classify = _service.classify
remember = _service.remember
replay = _service.replay
