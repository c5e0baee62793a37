"""Payment services of six shapes, on the standard library, for `samekey probe`. They are model-written.

    PORT=8000 STATE=folder PROVIDER=http://127.0.0.1:8001 DESIGN=confirm python3 shapes.py

POST /charges and POST /refunds take a JSON object from `Authorization: Bearer a` or `Bearer b`.
`X-Fail: late` fails the handler after its work. The lease is one second. The ledger is the table
`ledger` in $STATE/service.db. Errors show the credentials for the provider.
DESIGN is a shape, which is sound, or `shape/fault`:

confirm    It creates an intent, and then calls POST /v1/intents/ID/confirm.
  /new-intent   Each attempt creates its own intent, and keys the confirmation by that intent.
  /failover     After a lost answer it charges at a second acquirer.
renewal    The provider's call has nothing from the body, and its key is the member `idempotency_key`.
  /untyped      The fingerprint turns every scalar into text, so 500 and "500" are the same.
  /known-only   Bodies are compared on the first one's members, so an added member is missed.
outbox     It answers 202, and a worker charges under `X-Idempotency-Key`.
  /no-retry     The worker drops a job that the provider refused.
  /send-key     The worker makes a new key each time that it sends a job.
webhook    The key is the body's member `id`, or the last part of /charges/KEY.
  /seen-first   An event counts as handled from the moment that it is claimed.
ledger     There is no provider. The only effect is a row in the ledger.
  /two-commits  The row is committed before the transaction that stores the response.
pair       Instances share the store. The provider gets no key, so an unknown outcome is a final error.
  /local-lock   A claim that this process is not running is taken to be abandoned.
"""

import hashlib
import http.client
import json
import os
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

FAULTS = {
    "confirm": ["new-intent", "failover"],
    "renewal": ["untyped", "known-only"],
    "outbox": ["no-retry", "send-key"],
    "webhook": ["seen-first"],
    "ledger": ["two-commits"],
    "pair": ["local-lock"],
}
SHAPE, _, FAULT = os.environ["DESIGN"].partition("/")
if SHAPE not in FAULTS or FAULT not in ["", *FAULTS[SHAPE]]:
    raise SystemExit(f"unknown DESIGN: {os.environ['DESIGN']}")
TENANTS = {"Bearer a": "a", "Bearer b": "b"}
LEASE = 1.0
USUAL_HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer sk_test_provider"}

Json = dict[str, Any]
Answer = tuple[int, Json]

connection = sqlite3.connect(os.path.join(os.environ["STATE"], "service.db"), timeout=30, check_same_thread=False)
lock = threading.Lock()
running: set[str] = set()


class Refused(Exception):
    """The provider answered 503, so it did nothing."""


class Unknown(Exception):
    """The attempt failed, and the provider may have charged."""


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    with lock, connection:
        connection.execute("BEGIN IMMEDIATE")
        yield connection


def call(path: str, body: Json, headers: dict[str, str]) -> str:
    link = http.client.HTTPConnection(urlsplit(os.environ["PROVIDER"]).netloc, timeout=60)
    try:
        link.request("POST", path, json.dumps(body).encode(), {**USUAL_HEADERS, **headers})
        reply = link.getresponse()
        text = reply.read()
    except (OSError, http.client.HTTPException) as failure:
        raise Unknown from failure
    finally:
        link.close()
    if reply.status != 200:
        raise Refused if reply.status == 503 else Unknown
    return json.loads(text)["id"]


def pay(tenant: str, scope: str, order: Json) -> str:
    params = {"customer": tenant, "amount": order.get("amount")}
    if SHAPE == "confirm":
        intent = call("/v1/intents", params, {} if FAULT == "new-intent" else {"Idempotency-Key": scope})
        try:
            return call(f"/v1/intents/{intent}/confirm", {}, {"Idempotency-Key": f"confirm-{intent}"})
        except Refused:
            call(f"/v1/intents/{intent}/notes", {"text": "refused"}, {})
            raise
        except Unknown:
            if FAULT != "failover":
                raise
            return call("/backup/sales", params, {"Idempotency-Key": f"backup-{scope}"})
    if SHAPE == "renewal":
        return call("/v2/payments", {"plan": "monthly", "idempotency_key": scope}, {})
    if SHAPE == "webhook":
        return call("/v2/payouts", params, {"PayPal-Request-Id": scope})
    if SHAPE == "pair":
        return call("/sale", params, {})
    return scope[:16]


def deliver(scope: str, params: str) -> None:
    while True:
        try:
            key = uuid.uuid4().hex if FAULT == "send-key" else scope
            call("/v1/payments", json.loads(params), {"X-Idempotency-Key": key})
            break
        except (Refused, Unknown) as failure:
            if FAULT == "no-retry" and isinstance(failure, Refused):
                break
            time.sleep(0.4)
    with transaction() as db:
        db.execute("DELETE FROM outbox WHERE scope = ?", (scope,))


def untyped(value: object) -> object:
    if isinstance(value, dict):
        return {name: untyped(member) for name, member in value.items()}
    return [untyped(item) for item in value] if isinstance(value, list) else str(value)


def same(first: Json, order: Json) -> bool:
    if FAULT == "untyped":
        return untyped(first) == untyped(order)
    if FAULT == "known-only":
        order = {name: member for name, member in order.items() if name in first}
    return json.dumps(first, sort_keys=True) == json.dumps(order, sort_keys=True)


def recall(scope: str, order: Json, first: str, expires: float, response: str | None) -> Answer | None:
    """Answer from a known key's record, or return None if another attempt may run."""
    if SHAPE == "webhook" and (response or FAULT == "seen-first"):
        return 200, {"duplicate": True}
    if not same(json.loads(first), order):
        return 422, {"error": "this key was used with another body"}
    if response:
        return 202 if SHAPE == "outbox" else 200, json.loads(response)
    if FAULT == "local-lock" and expires > 0 and scope not in running:
        return None
    if expires > time.time():
        return 409, {"error": "in progress"}
    if SHAPE == "pair" and expires != 0:
        return 500, {"error": "the outcome is unknown"}
    return None


def handle(tenant: str, scope: str, order: Json, fail: bool) -> Answer:
    # In a claim, `expires` is the lease's end, or 0 after a refusal, or -1 after any other failure.
    with transaction() as db:
        row = db.execute("SELECT body, expires, response FROM claims WHERE scope = ?", (scope,)).fetchone()
        if row and (answer := recall(scope, order, *row)):
            return answer
        expires = time.time() + LEASE
        db.execute("REPLACE INTO claims VALUES (?, ?, ?, NULL)", (scope, json.dumps(order), expires))
        running.add(scope)
    try:
        body = {"id": pay(tenant, scope, order), "tenant": tenant}
        if FAULT == "two-commits":
            with transaction() as db:
                db.execute("INSERT INTO ledger VALUES (?)", (scope,))
        job = (scope, json.dumps({"customer": tenant, "amount": order.get("amount")}))
        with transaction() as db:
            first = db.execute(
                "UPDATE claims SET response = ? WHERE scope = ? AND response IS NULL", (json.dumps(body), scope)
            ).rowcount
            if first and FAULT != "two-commits":
                db.execute("INSERT INTO ledger VALUES (?)", (scope,))
            if first and SHAPE == "outbox":
                db.execute("INSERT INTO outbox VALUES (?, ?)", job)
            if fail:
                raise Unknown
        if first and SHAPE == "outbox":
            threading.Thread(target=deliver, args=job, daemon=True).start()
        return {"outbox": 202, "webhook": 200}.get(SHAPE, 201), body
    except (Refused, Unknown) as failure:
        ending = 0 if isinstance(failure, Refused) else -1
        with transaction() as db:
            db.execute("UPDATE claims SET expires = ? WHERE scope = ? AND expires = ?", (ending, scope, expires))
        return 500 if ending else 502, {"error": "the payment failed", "sent": USUAL_HEADERS["Authorization"]}
    finally:
        with lock:
            running.discard(scope)


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> Answer:
        raw = self.rfile.read(int(self.headers.get("Content-Length", "0")))
        route, _, tail = urlsplit(self.path).path[1:].partition("/")
        if route not in {"charges", "refunds"} or (tail and SHAPE != "webhook"):
            return 404, {"error": "no such route"}
        if self.command != "POST":
            return 405, {"error": "only POST is allowed"}
        tenant = TENANTS.get(self.headers.get("Authorization", ""))
        if tenant is None:
            return 401, {"error": "unknown credentials"}
        try:
            order = json.loads(raw)
        except ValueError:
            order = None
        if not isinstance(order, dict):
            return 400, {"error": "a JSON object is required"}
        key = (tail or order.get("id")) if SHAPE == "webhook" else self.headers.get("Idempotency-Key")
        if not key:
            return 400, {"error": "a key is required"}
        scope = hashlib.sha256(json.dumps([tenant, self.path, key]).encode()).hexdigest()
        return handle(tenant, scope, order, self.headers.get("X-Fail") == "late")

    def do_POST(self) -> None:
        status, body = self.answer()
        text = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST


class Server(ThreadingHTTPServer):
    request_queue_size = 512


def main() -> None:
    # A change of journal mode does not wait for another instance that is starting too.
    for _ in range(100):
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            break
        time.sleep(0.05)
    connection.execute("PRAGMA synchronous = OFF")
    with transaction() as db:
        db.execute("CREATE TABLE IF NOT EXISTS claims (scope PRIMARY KEY, body, expires, response)")
        db.execute("CREATE TABLE IF NOT EXISTS outbox (scope PRIMARY KEY, params)")
        db.execute("CREATE TABLE IF NOT EXISTS ledger (scope)")
        if FAULT == "local-lock":
            db.execute("UPDATE claims SET expires = -1 WHERE response IS NULL AND expires > 0")
        jobs = db.execute("SELECT scope, params FROM outbox").fetchall()
    for job in jobs:
        threading.Thread(target=deliver, args=job, daemon=True).start()
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()


if __name__ == "__main__":
    main()
