"""A shop's payments on Flask and Stripe's library, with a ledger and one fault. docs/probe.md finds it."""

import hashlib
import json
import os
import sqlite3
import time
import uuid
from contextlib import closing
from typing import Any

import stripe
from flask import Flask, request

LEASE = 1
TOKENS = {"Bearer first-token": "first", "Bearer second-token": "second"}

stripe.api_key = "sk_test_example"
stripe.api_base = os.environ.get("PROVIDER", "http://127.0.0.1:8001").rstrip("/")
app = Flask(__name__)


def sql(statement: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect("shop.db", isolation_level=None, timeout=10)) as database:
        database.execute("PRAGMA synchronous = OFF")
        return database.execute(statement, values).fetchall()


sql("PRAGMA journal_mode = WAL")
sql("CREATE TABLE IF NOT EXISTS payments (scope PRIMARY KEY, id, fingerprint, claimed_at, result)")
sql("CREATE TABLE IF NOT EXISTS ledger (payment, result)")
sql(
    """CREATE TRIGGER IF NOT EXISTS book AFTER UPDATE OF result ON payments
    BEGIN INSERT INTO ledger VALUES (new.id, new.result); END"""
)


def call_stripe(kind: str, name: str, amount: int, payment: str) -> str:
    if kind == "refunds":
        return stripe.Refund.create(amount=amount, idempotency_key=payment).id
    customer = stripe.Customer.create(name=name, idempotency_key=f"{payment}-customer")
    return stripe.PaymentIntent.create(amount=amount, currency="eur", customer=customer.id, idempotency_key=payment).id


@app.post("/<any(charges, refunds):kind>")
def pay(kind: str) -> tuple[dict[str, str], int]:
    name, order = TOKENS.get(request.headers.get("Authorization", "")), request.get_json()
    if name is None:
        return {"error": "who are you?"}, 401
    if not isinstance(order.get("amount"), int):
        return {"error": "the amount is not a whole number"}, 400
    scope = json.dumps([name, kind, request.headers["Idempotency-Key"]])
    fingerprint = hashlib.sha256(json.dumps(order, sort_keys=True).encode()).hexdigest()
    # One statement claims a new key, or takes over a claim whose lease has passed.
    claimed = sql(
        """INSERT INTO payments VALUES (?, ?, ?, ?, NULL)
        ON CONFLICT DO UPDATE SET claimed_at = excluded.claimed_at
        WHERE result IS NULL AND fingerprint = excluded.fingerprint AND claimed_at < ?
        RETURNING id""",
        *(scope, uuid.uuid4().hex, fingerprint, time.time(), time.time() - LEASE),
    )
    if not claimed:
        for first, result in sql("SELECT fingerprint, result FROM payments WHERE scope = ?", scope):
            if first != fingerprint:
                return {"error": "another request has this key"}, 422
            if result:
                return {"id": result}, 201
        return {"error": "busy"}, 409
    try:
        result = call_stripe(kind, name, order["amount"], claimed[0][0])
    except stripe.StripeError:
        sql("DELETE FROM payments WHERE scope = ? AND result IS NULL", scope)
        return {"error": "the payment failed"}, 502
    if "X-Fail" in request.headers:
        return {"error": "the receipt failed"}, 500
    sql("UPDATE payments SET result = ? WHERE scope = ? AND result IS NULL", result, scope)
    return {"id": result}, 201
