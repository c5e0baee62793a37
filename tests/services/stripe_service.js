// A payment service on Stripe's Node library, for `samekey probe`. It is model-written.
//
//     PORT=8000 STATE=folder PROVIDER=http://127.0.0.1:8001 DESIGN=sound node stripe_service.js
//
// POST /charges and POST /refunds take {"amount": 500, "currency": "usd"} and any other members, from
// `Authorization: Bearer a` or `Bearer b`. `X-Fail: late` fails the handler after the provider's call.
// The lease is one second, and a running attempt renews it. One process owns $STATE/journal.jsonl,
// in which each line with a member "booked" is a row of the ledger. DESIGN is one of:
//
// sound           It keeps all four promises.
// shared-promise  Requests in flight share one promise, which is found by path and key but not by tenant.
// cut-key         The provider's key is a prefix and the client's key, cut to Stripe's 255 characters.
// replacer        The fingerprint sorts members with JSON.stringify's replacer, which drops nested ones.
// rotate          The library's retries are off, and any 5xx is taken to mean that nothing was charged.
// heartbeat       If the client has gone, the handler returns early and leaves the lease being renewed.
"use strict";

const crypto = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const Stripe = require("stripe");

const DESIGN = process.env.DESIGN ?? "sound";
if (!["sound", "shared-promise", "cut-key", "replacer", "rotate", "heartbeat"].includes(DESIGN)) {
  throw new Error(`unknown DESIGN: ${DESIGN}`);
}
const TENANTS = new Map([["Bearer a", "a"], ["Bearer b", "b"]]);
const LEASE_MS = 1000;

const provider = new URL(process.env.PROVIDER);
const stripe = new Stripe("sk_test_placeholder", {
  host: provider.hostname,
  port: provider.port,
  protocol: provider.protocol.slice(0, -1),
  ...(DESIGN === "rotate" && { maxNetworkRetries: 0 }),
});

// The last whole line for a name wins. A line that a kill cut short is dropped.
const records = new Map();
const journal = fs.openSync(path.join(process.env.STATE, "journal.jsonl"), "a+");
const past = fs.readFileSync(journal);
const whole = past.lastIndexOf("\n") + 1;
fs.ftruncateSync(journal, whole);
for (const line of past.toString("utf8", 0, whole).split("\n").filter(Boolean)) {
  const { name, record } = JSON.parse(line);
  records.set(name, record);
}

function save(name, changes, booked) {
  const record = { ...records.get(name), ...changes };
  fs.appendFileSync(journal, JSON.stringify({ name, record, booked }) + "\n");
  records.set(name, record);
}

const digest = (data) => crypto.createHash("sha256").update(data).digest("hex");
const error = (status, message) => [status, { error: message }];
const inFlight = new Map();

async function customerOf(tenant) {
  const name = `customer-${tenant}`;
  const known = records.get(name)?.id;
  if (known && !(await stripe.customers.retrieve(known)).deleted) return known;
  const { id } = await stripe.customers.create({ name: tenant }, { idempotencyKey: `${name}-${known ?? "first"}` });
  save(name, { id });
  return id;
}

async function attempt(request, response, { tenant, scope, order, resource }) {
  const renew = () => save(scope, { expires: Date.now() + LEASE_MS });
  const heartbeat = setInterval(renew, LEASE_MS / 2);
  const end = (changes, booked) => {
    clearInterval(heartbeat);
    save(scope, { expires: 0, ...changes }, booked);
  };
  try {
    const params = { amount: order.amount, currency: order.currency, customer: await customerOf(tenant) };
    const { id } = await resource.create(params, { idempotencyKey: records.get(scope).providerKey });
    if (DESIGN === "heartbeat" && response.destroyed) return error(499, "the client has gone");
    if (request.headers["x-fail"] === "late") throw new Error("the handler failed");
    const body = { id, tenant, amount: order.amount };
    end({ body }, order.amount);
    return [201, body];
  } catch (failure) {
    // The fingerprint and the provider's key stay, because the provider may have charged.
    end(DESIGN === "rotate" && failure.statusCode >= 500 ? { providerKey: crypto.randomUUID() } : {});
    return error(failure instanceof Stripe.errors.StripeError ? 502 : 500, failure.type ?? failure.message);
  }
}

// Nothing is awaited between reading a record and claiming it.
function handle(request, response, bytes) {
  const route = request.url.split("?")[0];
  const resource = new Map([["/charges", stripe.charges], ["/refunds", stripe.refunds]]).get(route);
  if (!resource) return error(404, "no such route");
  if (request.method !== "POST") return error(405, "only POST is allowed");
  const tenant = TENANTS.get(request.headers.authorization);
  if (!tenant) return error(401, "unknown credentials");
  const key = request.headers["idempotency-key"];
  let order;
  try {
    order = JSON.parse(bytes);
  } catch {
    return error(400, "the body is not JSON");
  }
  if (!key || !Number.isSafeInteger(order?.amount) || order.amount < 1 || typeof order.currency !== "string") {
    return error(400, "a key, a positive amount and a currency are required");
  }

  const scope = digest(JSON.stringify([tenant, request.url, key]));
  const fingerprint = digest(DESIGN === "replacer" ? JSON.stringify(order, Object.keys(order).sort()) : bytes);
  const record = records.get(scope);
  if (record && record.fingerprint !== fingerprint) return error(422, "this key was used with another body");
  if (record?.body) return [200, record.body];
  const flight = DESIGN === "shared-promise" ? JSON.stringify([request.url, key]) : scope;
  if (inFlight.has(flight)) return inFlight.get(flight);
  if (record?.expires > Date.now()) return error(409, "in progress");

  const fresh = DESIGN === "cut-key" ? `${tenant}:${request.url}:${key}`.slice(0, 255) : crypto.randomUUID();
  save(scope, { fingerprint, providerKey: record?.providerKey ?? fresh, expires: Date.now() + LEASE_MS });
  const outcome = attempt(request, response, { tenant, scope, order, resource }).finally(() => inFlight.delete(flight));
  inFlight.set(flight, outcome);
  return outcome;
}

http
  .createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", async () => {
      const [status, body] = await handle(request, response, Buffer.concat(chunks));
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    });
  })
  .listen(Number(process.env.PORT), "127.0.0.1");
