"""A payment service on Flask and Stripe's Python library, for `samekey probe`. It is model-written.

    STATE=folder PROVIDER=http://127.0.0.1:8001 DESIGN=sound \
        gunicorn --preload --workers 3 --threads 48 --bind 127.0.0.1:8000 stripe_service:app

POST /charges and POST /refunds take {"amount": 500, "currency": "usd"} and any other members, from
`Authorization: Bearer a` or `Bearer b`. `X-Fail: late` fails the handler after the provider's call.
The lease is one second. The ledger is the table `ledger` in $STATE/service.db. DESIGN is one of:

sound         It keeps all four promises.
reconnect     Its own retry replaces the library's, and takes a new key after a dropped connection.
stamped       It sends the attempt's time as metadata, so the provider rejects a later retry.
takeover      It overwrites an expired claim without comparing bodies.
early-ledger  It books the ledger row before the transaction that stores the response.
parked        It parks a claim once the library gives up on the provider, and nothing frees it.
"""

import hashlib
import json
import os
import sqlite3
import threading
import time
from contextlib import closing
from typing import Any

import stripe
from flask import Flask, Response, request

DESIGN = os.environ.get("DESIGN", "sound")
if DESIGN not in {"sound", "reconnect", "stamped", "takeover", "early-ledger", "parked"}:
    raise SystemExit(f"unknown DESIGN: {DESIGN}")
DATABASE = os.path.join(os.environ["STATE"], "service.db")
TENANTS = {"Bearer a": "a", "Bearer b": "b"}
LEASE = 1.0

stripe.api_base = os.environ["PROVIDER"]
stripe.api_key = "sk_test_placeholder"
if DESIGN == "reconnect":
    stripe.max_network_retries = 0

with closing(sqlite3.connect(DATABASE)) as setup:
    setup.executescript("""
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS claims (scope PRIMARY KEY, fingerprint, expires, response);
        CREATE TABLE IF NOT EXISTS customers (tenant PRIMARY KEY, id);
        CREATE TABLE IF NOT EXISTS ledger (payment, amount);
    """)

app = Flask(__name__)
local = threading.local()


def database() -> sqlite3.Connection:
    if not hasattr(local, "db"):
        local.db = sqlite3.connect(DATABASE, timeout=30)
        local.db.execute("PRAGMA synchronous = OFF")
    return local.db


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def error(status: int, message: str) -> Response:
    return Response(json.dumps({"error": message}), status, mimetype="application/json")


def customer_of(tenant: str) -> str:
    with database() as db:
        rows = db.execute("SELECT id FROM customers WHERE tenant = ?", (tenant,)).fetchall()
    if rows and not getattr(stripe.Customer.retrieve(rows[0][0]), "deleted", False):
        return rows[0][0]
    key = digest(["customer", tenant, rows])
    customer = stripe.Customer.create(name=tenant, idempotency_key=key)
    with database() as db:
        db.execute("REPLACE INTO customers VALUES (?, ?)", (tenant, customer.id))
    return customer.id


def pay(tenant: str, scope: str, order: dict[str, Any]) -> str:
    params = {"amount": order["amount"], "currency": order["currency"], "customer": customer_of(tenant)}
    if DESIGN == "stamped":
        params["metadata"] = {"requested_at": int(time.time())}
    if request.path == "/refunds":
        return stripe.Refund.create(**params, idempotency_key=scope).id
    try:
        return stripe.PaymentIntent.create(**params, confirm=True, idempotency_key=scope).id
    except stripe.APIConnectionError:
        if DESIGN != "reconnect":
            raise
        return stripe.PaymentIntent.create(**params, confirm=True, idempotency_key=f"{scope}-retry").id


@app.post("/charges")
@app.post("/refunds")
def handle() -> Response:
    tenant = TENANTS.get(request.headers.get("Authorization", ""))
    if tenant is None:
        return error(401, "unknown credentials")
    key, order = request.headers.get("Idempotency-Key"), request.get_json(silent=True)
    if not key or not isinstance(order, dict):
        return error(400, "a key and a JSON object are required")
    if type(order.get("amount")) is not int or order["amount"] < 1 or not isinstance(order.get("currency"), str):
        return error(400, "a positive amount and a currency are required")
    scope, fingerprint = digest([tenant, request.full_path, key]), digest(order)

    with database() as db:
        db.execute("BEGIN IMMEDIATE")
        now = time.time()
        if DESIGN == "takeover":
            db.execute("DELETE FROM claims WHERE scope = ? AND response IS NULL AND expires <= ?", (scope, now))
        row = db.execute("SELECT fingerprint, expires, response FROM claims WHERE scope = ?", (scope,)).fetchone()
        if row and row[0] != fingerprint:
            return error(422, "this key was used with another body")
        if row and row[2]:
            return Response(row[2], 200, mimetype="application/json")
        if row and row[1] > now:
            return error(409, "in progress")
        expires = now + LEASE
        db.execute("REPLACE INTO claims VALUES (?, ?, ?, NULL)", (scope, fingerprint, expires))

    try:
        payment = pay(tenant, scope, order)
        if DESIGN == "early-ledger":
            with db:
                db.execute("INSERT INTO ledger VALUES (?, ?)", (payment, str(order["amount"])))
        if request.headers.get("X-Fail") == "late":
            raise RuntimeError("the handler failed")
    except (stripe.StripeError, RuntimeError) as failure:
        # The fingerprint stays, because the provider may have charged for this body.
        upstream = isinstance(failure, stripe.StripeError)
        until = float("inf") if DESIGN == "parked" and upstream else 0
        with db:
            db.execute("UPDATE claims SET expires = ? WHERE scope = ? AND expires = ?", (until, scope, expires))
        return error(502 if upstream else 500, type(failure).__name__)

    # Attempts can overlap after a lease. They get one id from the provider, and the first to finish books it.
    body = json.dumps({"id": payment, "tenant": tenant, "amount": order["amount"]})
    with db:
        first = db.execute("UPDATE claims SET response = ? WHERE scope = ? AND response IS NULL", (body, scope))
        if first.rowcount and DESIGN != "early-ledger":
            db.execute("INSERT INTO ledger VALUES (?, ?)", (payment, str(order["amount"])))
    return Response(body, 201, mimetype="application/json")
