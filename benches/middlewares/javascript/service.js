// A payments service behind the middleware that MIDDLEWARE names, with its records in Redis.
const { MIDDLEWARE, PORT, PROVIDER, REDIS_URL } = process.env;
const paths = ["/charges", "/refunds"];

async function pay(req, res) {
  const answer = await fetch(PROVIDER, { method: "POST", body: "{}" });
  if (!answer.ok) throw new Error("the provider refused");
  const { id } = await answer.json();
  if (req.get("x-fail") === "late") throw new Error("told to fail");
  res.location(`/payments/${id}`);
  return { id };
}

async function onExpress() {
  const express = require("express");
  const { idempotency, getSharedIdempotencyService } = require("express-idempotency");
  const RedisAdapter = require("express-idempotency-redis-adapter").default;

  const dataAdapter = new RedisAdapter({ connectionConfig: { url: REDIS_URL } });
  await dataAdapter.connect();
  const app = express().set("env", "test"); // No stack traces in the log.
  app.post(paths, express.json(), idempotency({ dataAdapter }), async (req, res) => {
    const service = getSharedIdempotencyService();
    if (service.isHit(req)) return;
    try {
      res.status(201).json(await pay(req, res));
    } catch (error) {
      await service.reportError(req);
      throw error;
    }
  });
  return app;
}

async function onNest() {
  const { Controller, Module, Post, Req } = require("@nestjs/common");
  const { NestFactory } = require("@nestjs/core");
  const { Idempotent, NodeIdempotencyModule } = require("@node-idempotency/nestjs");

  class Payments {
    create(req) {
      return pay(req, req.res);
    }
  }
  class App {}
  // Decorators are applied by hand, to need no compiler.
  const create = [Payments.prototype, "create"];
  Req()(...create, 0);
  Post(paths)(...create, Object.getOwnPropertyDescriptor(...create));
  Reflect.decorate([Controller(), Idempotent()], Payments);
  const storage = { adapter: "redis", options: { url: REDIS_URL } };
  Module({ imports: [NodeIdempotencyModule.forRootAsync({ storage })], controllers: [Payments] })(App);
  return NestFactory.create(App, { logger: false });
}

const make = { "express-idempotency": onExpress, "@node-idempotency/nestjs": onNest }[MIDDLEWARE];
if (!make) throw new Error(`no middleware is named ${MIDDLEWARE}`);
make().then((app) => app.listen(Number(PORT), "127.0.0.1"));
