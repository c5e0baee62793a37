"""A payments service behind one of four idempotency set-ups, chosen by MIDDLEWARE."""

from __future__ import annotations

import asyncio
import os
from typing import Any

from fastapi import FastAPI, Request

app = FastAPI()
runs = 0


@app.post("/charges")
@app.post("/refunds")
async def handle(request: Request) -> dict[str, Any]:
    global runs
    runs += 1
    number = runs
    await asyncio.sleep(0.005)
    if "x-fail" in request.headers:
        raise RuntimeError("told to fail")
    return {"id": number, "customer": request.headers.get("authorization")}


@app.get("/runs")
async def count() -> int:
    return runs


middleware = os.environ.get("MIDDLEWARE", "idemkit")
if middleware == "idemkit":
    import idemkit

    app.add_middleware(idemkit.IdempotencyMiddleware, backend=idemkit.InMemoryBackend())
elif middleware == "idemkit-scoped":
    import idemkit

    config = idemkit.HttpConfig(scope=lambda request: request.headers.get("authorization", "nobody"))
    app.add_middleware(idemkit.IdempotencyMiddleware, backend=idemkit.InMemoryBackend(), config=config)
elif middleware == "fastapi-idempotency-key":
    from fastapi_idempotency_key import IdempotencyMiddleware, MemoryBackend

    app.add_middleware(IdempotencyMiddleware, backend=MemoryBackend())
elif middleware == "asgi-idempotency-header":
    from idempotency_header_middleware import IdempotencyHeaderMiddleware, backends

    app.add_middleware(IdempotencyHeaderMiddleware, backend=backends.MemoryBackend())  # type: ignore[arg-type]
else:
    raise SystemExit(f"no middleware is named {middleware}")
