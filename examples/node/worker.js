// A worker for answers in JavaScript, as docs/protocol.md describes one:
//   samekey grade examples/node/lab.js --command 'node examples/node/worker.js {}'
const file = require("node:path").resolve(process.argv[2]);
const write = process.stdout.write.bind(process.stdout);
const send = (message) => write(JSON.stringify(message) + "\n");
process.stdout.write = () => true; // What the answer prints must not reach the parent.

const isContainer = (value) => Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
// Plain assignment would take the name "__proto__" for a prototype.
const define = (dict, name, value) =>
  Object.defineProperty(dict, name, { value, enumerable: true, writable: true, configurable: true });

function build(tagged, above = []) {
  if (tagged === null || typeof tagged !== "object") return tagged;
  if ("int" in tagged || "float" in tagged) return Number(tagged.int ?? tagged.float);
  if ("cycle" in tagged) return above[tagged.cycle];
  if ("other" in tagged) return tagged.other === "set" ? new Set(["a"]) : Symbol(tagged.other);
  const built = "dict" in tagged ? {} : [];
  const inner = (item) => build(item, [built, ...above]);
  if ("dict" in tagged) tagged.dict.forEach(([name, value]) => define(built, name, inner(value)));
  else built.push(...("twice" in tagged ? Array(2).fill(inner(tagged.twice)) : tagged.map(inner)));
  return built;
}

function tag(value, depth = 0) {
  if (value === null || ["string", "boolean"].includes(typeof value)) return value;
  if (typeof value === "number") return { [Number.isSafeInteger(value) ? "int" : "float"]: String(value) };
  if (depth > 110 || !(isContainer(value) || value instanceof Map)) return { other: typeof value };
  if (Array.isArray(value)) return value.map((item) => tag(item, depth + 1));
  const members = value instanceof Map ? [...value] : Object.entries(value);
  return { dict: members.map(([name, member]) => [String(name), tag(member, depth + 1)]) };
}

function edit(value, edited = new Set()) {
  if (!isContainer(value) || edited.has(value)) return;
  edited.add(value);
  Object.values(value).forEach((item) => edit(item, edited));
  Array.isArray(value) ? value.push(0) : (value.edited = 0);
}

const describe = (error, kind) => ({ kind, name: String(error?.name), message: String(error?.message) });

function* observations(lab, ops) {
  const [stores, held] = [[], []];
  for (const next of ops) {
    const op = next.op === "again" ? ops[next.call] : next;
    const body = next.op === "again" ? held[next.call].body : build(op.body ?? null);
    const parts = { body, response: build(op.response ?? op.action?.returns ?? null), result: null };
    if (next.op === "again" && op.op === "remember") parts.response = held[next.call].response;
    const records = (stores[op.store ?? 0] ??= new Map());
    const scope = () => [build(op.tenant), op.method, build(op.path), build(op.key)];
    const failure = op.action?.raises && (op.action.raises === "ValueError" ? new RangeError() : new Error());
    let runs = 0;
    const action = (response) => () => {
      runs += 1;
      if (op.edits_body) edit(body);
      if (failure) throw failure;
      return response;
    };
    const perform = {
      valid_key: () => lab.valid_key(build(op.value)),
      canonical: () => lab.canonical(body),
      fingerprint: () => lab.fingerprint(body),
      scoped_key: () => lab.scoped_key(...scope()),
      classify: () => lab.classify(records.get(op.key) ?? null, op.digest),
      remember: () => void lab.remember(records, op.key, op.digest, parts.response),
      replay: () => (parts.result = lab.replay(records.get(op.key))),
      execute: () => (parts.result = lab.execute(records, ...scope(), body, action(parts.response))),
      crowd() {
        for (let n = 0; n < op.count; n++) {
          if (op.through === "remember") lab.remember(records, `crowd-${n}`, "a", n);
          else lab.execute(records, "a", "POST", "/", `crowd-${n}`, {}, action(n));
        }
        return records.size;
      },
      put: () => void records.set(op.key, { fingerprint: op.digest, response: parts.response }),
      clear: () => records.clear(),
      edit: () => edit(held[op.call][op.part]),
      look: () => held[op.call][op.part],
      read: () => records,
    };
    held.push(parts);
    let outcome;
    try {
      outcome = { returned: tag(perform[op.op]()) };
    } catch (error) {
      const kind = failure && error === failure ? "action" : error instanceof RangeError ? "refusal" : "other";
      outcome = { raised: describe(error, kind) };
    }
    yield { ...outcome, runs };
  }
}

function load() {
  try {
    Object.keys(require.cache).forEach((name) => delete require.cache[name]);
    const lab = require(file);
    send({ loaded: {} });
    return lab;
  } catch (error) {
    send({ load_failed: describe(error, "other") });
  }
}

send({ protocol: 1, can_reset: true, cannot_hold: ["unsafe-integers", "whole-floats"] });
let [lab, unread] = [load(), ""];
// Not `readline`, which also ends a line at U+2028.
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (unread + text).split("\n");
  unread = lines.pop();
  for (const request of lines.map((line) => JSON.parse(line))) {
    if (request.reset) lab = load();
    else if (request.stream) for (const observation of observations(lab, request.ops)) send([observation]);
    else send([...observations(lab, request.ops)]);
  }
});
