"""A payment service with a careful idempotency layer, and one fault: the provider is given no key."""

import hashlib
import json
import os
import sqlite3
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

LEASE = float(os.environ.get("LEASE", "1"))
PROVIDER = os.environ.get("PROVIDER", "http://127.0.0.1:8001/charges")
TOKENS = {"Bearer first-token", "Bearer second-token"}

Response = tuple[int, str]

lock = threading.Lock()
database = sqlite3.connect("payments.db", isolation_level=None, check_same_thread=False)
database.executescript(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
    "CREATE TABLE IF NOT EXISTS records (scope PRIMARY KEY, fingerprint, claimed_at, response)"
)


def sql(statement: str, *values: object) -> list[Any]:
    with lock:
        return database.execute(statement, values).fetchall()


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def charge(order: object, scope: str) -> str:
    request = urllib.request.Request(PROVIDER, json.dumps(order).encode())
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.dumps({"charge": json.load(reply)["id"]})


def pay(scope: str, order: object, fails: bool) -> Response:
    # One statement claims a new key, or takes over a claim whose lease has passed.
    claimed = sql(
        """INSERT INTO records VALUES (?, ?, ?, NULL)
        ON CONFLICT DO UPDATE SET claimed_at = excluded.claimed_at
        WHERE response IS NULL AND fingerprint = excluded.fingerprint AND claimed_at < ?
        RETURNING 1""",
        *(scope, digest(order), time.time(), time.time() - LEASE),
    )
    if not claimed:
        [(first, response)] = sql("SELECT fingerprint, response FROM records WHERE scope = ?", scope)
        if first != digest(order):
            return 422, '{"error": "another request has this key"}'
        return (201, response) if response else (409, '{"error": "busy"}')
    try:
        response = charge(order, scope)
    except OSError:
        return 502, '{"error": "the provider failed"}'
    if fails:
        return 500, '{"error": "the receipt failed"}'
    sql("UPDATE records SET response = ? WHERE scope = ?", response, scope)
    return 201, response


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        token, key = self.headers["Authorization"], self.headers["Idempotency-Key"]
        status, body = 401, '{"error": "who are you?"}'
        if token in TOKENS:
            status, body = pay(digest([token, self.path, key]), order, "X-Fail" in self.headers)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Handler).serve_forever()
