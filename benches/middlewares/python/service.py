"""A payments service behind the middleware that MIDDLEWARE names, with its records in Redis."""

from __future__ import annotations

import json
import os
from urllib.request import urlopen

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

app = FastAPI()


@app.post("/charges")
@app.post("/refunds")
def handle(request: Request) -> JSONResponse:
    with urlopen(os.environ["PROVIDER"], data=b"{}") as answer:
        effect = json.load(answer)["id"]
    if request.headers.get("x-fail") == "late":
        raise RuntimeError("told to fail")
    return JSONResponse({"id": effect}, 201, {"Location": f"/payments/{effect}"})


middleware, store = os.environ["MIDDLEWARE"], os.environ["REDIS_URL"]
if middleware == "asgi-idempotency-header":
    from idempotency_header_middleware import IdempotencyHeaderMiddleware, backends
    from redis.asyncio import Redis

    app.add_middleware(IdempotencyHeaderMiddleware, backend=backends.RedisBackend(Redis.from_url(store)))  # type: ignore[arg-type]
elif middleware == "fastapi-idempotency-key":
    from fastapi_idempotency_key import IdempotencyMiddleware, RedisBackend

    app.add_middleware(IdempotencyMiddleware, backend=RedisBackend(redis_url=store))
elif middleware == "idemkit":
    import idemkit

    config = idemkit.HttpConfig(
        scope=lambda request: request.headers.get("authorization", "anonymous"), lease_ttl_seconds=1
    )
    app.add_middleware(idemkit.IdempotencyMiddleware, backend=idemkit.RedisBackend.from_url(store), config=config)
else:
    raise SystemExit(f"no middleware is named {middleware}")

uvicorn.run(app, port=int(os.environ["PORT"]), log_level="critical")
