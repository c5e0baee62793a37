// An answer to the lab in JavaScript. A RangeError stands for Python's ValueError.
const { createHash } = require("node:crypto");

function refuse(why) {
  throw new RangeError(why);
}

const isDict = (value) => Object.prototype.toString.call(value) === "[object Object]";
// UTF-8 bytes sort as code points do. JavaScript's own order is by UTF-16 units.
const byCodePoint = (left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right));

function write(value, above) {
  if (above.includes(value)) refuse("a cycle");
  if (typeof value === "number" && !Number.isFinite(value)) refuse("not a finite number");
  const inner = (item) => write(item, [...above, value]);
  if (Array.isArray(value)) return `[${value.map(inner)}]`;
  if (isDict(value)) {
    const names = Object.keys(value).sort(byCodePoint);
    return `{${names.map((name) => `${JSON.stringify(name)}:${inner(value[name])}`)}}`;
  }
  if (value !== null && !["string", "number", "boolean"].includes(typeof value)) refuse("not JSON");
  return JSON.stringify(value);
}

function valid_key(value) {
  return typeof value === "string" && /^[\w-]{1,64}$/.test(value) ? value : refuse("bad key");
}

function canonical(body) {
  return isDict(body) ? write(body, []) : refuse("a body must be an object");
}

function fingerprint(body) {
  return createHash("sha256").update(canonical(body)).digest("hex");
}

function scoped_key(tenant, method, path, key) {
  if (typeof path !== "string" || !path.startsWith("/")) refuse("bad path");
  return JSON.stringify([valid_key(tenant), method.toUpperCase(), path, valid_key(key)]);
}

function classify(record, digest) {
  if (!record) return "new";
  return record.fingerprint === digest ? "replay" : "conflict";
}

function remember(records, key, digest, response) {
  if (records.has(key)) refuse("already stored");
  records.set(key, { fingerprint: digest, response: structuredClone(response) });
}

function replay(record) {
  return structuredClone(record.response);
}

function execute(records, tenant, method, path, key, body, action) {
  const [scope, digest] = [scoped_key(tenant, method, path, key), fingerprint(body)];
  const state = classify(records.get(scope), digest);
  if (state === "conflict") refuse("same key, another request");
  if (state === "new") remember(records, scope, digest, action());
  return replay(records.get(scope));
}

module.exports = { valid_key, canonical, fingerprint, scoped_key, classify, remember, replay, execute };
