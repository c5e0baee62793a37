#!/usr/bin/env node
// A payment service in sound and faulty designs, model-written from the four promises alone.
//   PORT=8000 PROVIDER=http://127.0.0.1:9000/pay STATE=dir DESIGN=name node payments.js
//   node payments.js --list
// POST /charges, POST /payouts, PUT /charges, ?capture=false. Lease: 1 second.
// X-Api-Key: key-of-alpha | key-of-bravo. X-Break: 1 fails the handler. No field needs --ignore.
'use strict';
const http = require('http'), fs = require('fs'), path = require('path'), crypto = require('crypto');
const LEASE = 1000;
const sha = x => crypto.createHash('sha256').update(x).digest('hex');
const sleep = ms => new Promise(r => setTimeout(r, ms));
const isObj = v => v !== null && typeof v === 'object';
const canon = v => Array.isArray(v) ? `[${v.map(canon)}]`
  : isObj(v) ? `{${Object.keys(v).sort().map(k => JSON.stringify(k) + ':' + canon(v[k]))}}` : JSON.stringify(v);

// The base is sound: a durable claim, no key for the provider, and a final error for a crashed attempt.
const BASE = {
  store: 'log',                         // log | files | memory | none
  scope: q => [q.tenant, q.key],        // which record
  print: q => [q.method, q.url, canon(q.json)], // what must match
  busy: 409, mismatch: 422,
  pass: null,                           // (request, record) => the provider's Idempotency-Key
  orphan: 'final',                      // a dead attempt, after its lease: final | rerun | busy
  breakAt: 'before',                    // where X-Break strikes, relative to the effect
  onBreak: 'release', onRefusal: 'release', // release | delete | store | lease | busy
  valid: k => k.length <= 255, status: 201,
};
const derived = q => sha(JSON.stringify([q.tenant, q.key, q.method, q.url, canon(q.json)]));
const routed = q => [q.tenant, q.method, q.url, q.key];
const FORWARD = { pass: derived, orphan: 'rerun' };
const DESIGNS = {};
const sound = (name, about, o) => { DESIGNS[name] = { ...BASE, ...o, kind: 'sound', about }; };
const faulty = (name, about, o) => { DESIGNS[name] = { ...BASE, ...o, kind: 'faulty', about }; };

sound('at-most-once', 'no provider key; 409 busy, 422 mismatch; a crashed attempt ends in a final 500', {});
sound('stores-errors', 'replays failures too; fails after the effect; 400 mismatch; marks replays; status 200',
  { ...FORWARD, breakAt: 'after', onBreak: 'store', onRefusal: 'store', mismatch: 400, status: 200, mark: true });
sound('waiter', 'copies wait for the first; a file per key; 409 means mismatch', { ...FORWARD, busy: 'wait', store: 'files', mismatch: 409 });
sound('exact-bytes', 'compares bytes, so refuses a reordered body; 423 busy; replays with 200',
  { print: q => [q.method, q.url, sha(q.raw)], busy: 423, replayStatus: 200 });
sound('per-route', 'keys scoped by method and URL; 425 busy; fails after the effect and reruns under a derived key',
  { ...FORWARD, scope: routed, busy: 425, breakAt: 'after' });
sound('content-addressed', 'the body is part of the scope, so a changed body runs for itself; 429 busy',
  { ...FORWARD, scope: q => [derived(q)], busy: 429, onBreak: 'delete', onRefusal: 'delete' });
sound('stateless', 'keeps no record: a derived provider key, and a response made from the provider id alone',
  { ...FORWARD, store: 'none', pure: true, breakAt: 'after' });
sound('outbox', 'answers 202 at once; a durable outbox delivers the effect shortly after, with retries', { ...FORWARD, outbox: true, status: 202 });
sound('recovery-point', 'stores a random provider key with the claim; failures hold the key to the end of the lease; 503 busy',
  { pass: (q, r) => r.token, orphan: 'rerun', busy: 503, breakAt: 'after', onBreak: 'lease', onRefusal: 'lease', store: 'files' });
sound('short-keys', 'requires a key of at most 64 characters; waits 300 ms, then 409; vendor content type, chunked',
  { valid: k => k.length <= 64, needKey: true, patience: 300, type: 'application/vnd.pay.v2+json', chunked: true });
sound('fenced-takeover', 'no heartbeat: a copy takes over after the lease under the same provider key; the first result wins',
  { ...FORWARD, takeover: true });
sound('retrying-client', 'retries a refusing provider twice under one key; guests are a tenant of their own; failure after the effect is final',
  { ...FORWARD, retries: 2, guests: true, breakAt: 'after', onBreak: 'store' });
sound('cancels-on-hangup', 'drops the provider call when the client hangs up, and reruns under a derived key', { ...FORWARD, hangup: 'cancel' });

// One effect
faulty('check-then-claim', '[one effect] 25 ms pass between looking for the key and claiming it', { gap: 25 });
faulty('no-busy-state', '[one effect] a copy runs while the first is still at the provider', { noLock: true });
faulty('small-lru', '[one effect] keeps only the last 128 keys', { capacity: 128 });
faulty('lease-as-ttl', '[one effect] a finished record expires with the lease', { ttl: LEASE });
faulty('bytes-in-scope', '[one effect] the raw body is part of the scope, so reordered members charge again', { scope: q => [q.tenant, q.key, sha(q.raw)] });
faulty('mismatch-evicts', '[one effect] refusing a changed body runs the clean-up that deletes the finished record', { evictOnMismatch: true });
faulty('no-heartbeat', '[one effect] a slow attempt is taken over after the lease, with no provider key', { takeover: true });
faulty('hangup-releases', '[one effect] a hang-up cancels the attempt and frees the key, with no provider key', { hangup: 'cancel' });
faulty('late-failure-releases', '[one effect] a failure after the effect frees the key, with no provider key', { breakAt: 'after' });
faulty('refusal-as-success', '[one effect] does not check the provider status: a 2xx with no effect', { ignoreRefusal: true });
faulty('memory-only', '[one effect] a restart forgets every key', { store: 'memory' });
faulty('provider-key-per-attempt', '[one effect] reruns after a kill under a fresh provider key', { orphan: 'rerun', pass: () => crypto.randomUUID() });
faulty('busy-unlocks', '[one effect] the copy that is told 409 frees the lock in its finally block, so a third runs', { busyUnlocks: true });
// Its own response
faulty('global-keys', '[own response] the tenant is not in the scope', { scope: q => [q.key] });
faulty('replay-before-auth', '[own response] a request with no credentials is replayed by its key', { replayBeforeAuth: true });
faulty('ignores-method', '[own response] PUT gets the response of POST', { print: q => [q.url, canon(q.json)] });
faulty('ignores-path', '[own response] /payouts gets the response of /charges', { print: q => [q.method, q.query, canon(q.json)] });
faulty('ignores-query', '[own response] the query is not compared', { print: q => [q.method, q.path, canon(q.json)] });
faulty('shallow-print', '[own response] JSON.stringify with a key list drops nested members',
  { print: q => [q.method, q.url, JSON.stringify(q.json, Object.keys(q.json).sort())] });
faulty('joins-in-flight', '[own response] a changed body that arrives while the first runs gets its result', { busy: 'wait', joinBlind: true });
faulty('folds-case', '[own response] keys are compared without letter case', { scope: q => [q.tenant, q.key.toLowerCase()] });
faulty('truncates-key', '[own response] accepts 255 characters, but the column holds 191', { scope: q => [q.tenant, q.key.slice(0, 191)] });
faulty('provider-key-no-tenant', "[own response] the provider key lacks the tenant, so bravo gets alpha's effect",
  { orphan: 'rerun', pass: q => derived({ ...q, tenant: '' }) });
// A true replay
faulty('drops-location', '[true replay] a replay has no Location', { replay: r => ({ ...r, location: undefined }) });
faulty('drops-type-on-restart', '[true replay] Content-Type is not persisted: text/plain after a restart',
  { load: r => r.res ? { ...r, res: { ...r.res, type: 'text/plain' } } : r });
faulty('renders-live-object', '[true replay] a replay renders the charge anew, and its status has moved on after a second',
  { replay: (r, rec) => Date.now() - rec.at > LEASE ? { ...r, body: r.body.replace('"accepted"', '"settled"') } : r });
// Never stuck
faulty('stuck-after-failure', '[never stuck] a handler failure leaves the key busy for ever', { onBreak: 'busy' });
faulty('stuck-after-refusal', '[never stuck] a refusal by the provider leaves the key busy for ever', { onRefusal: 'busy', busy: 423 });
faulty('stuck-after-hangup', "[never stuck] the result is saved on the response's finish event, which a hang-up never fires", { hangup: 'unsaved' });
faulty('stuck-after-kill', '[never stuck] a durable claim has no expiry', { orphan: 'busy', busy: 429 });
faulty('retry-renews-lease', "[never stuck] every busy answer renews a dead attempt's lease: a client that polls after a kill stays busy", { ...FORWARD, renew: true });

if (process.argv.includes('--list')) {
  for (const [n, d] of Object.entries(DESIGNS)) console.log(`${d.kind} ${n} ${d.about}`);
  return;
}
const { PORT, PROVIDER, STATE, DESIGN } = process.env;
const D = Object.hasOwn(DESIGNS, DESIGN) && DESIGNS[DESIGN];
if (!D || !PORT || !PROVIDER || !STATE) { console.error('set PORT, PROVIDER, STATE and DESIGN (see --list)'); process.exit(2); }

// ---- records (a synchronous write survives kill -9)
const records = new Map(), live = new Map(); // live: id -> the attempt running in this process
const dir = path.join(STATE, DESIGN), log = path.join(dir, 'log');
fs.mkdirSync(dir, { recursive: true });
const load = D.load || (r => r);
function remember(id, r) {
  if (r) records.set(id, r); else records.delete(id);
  if (records.size > D.capacity) records.delete(records.keys().next().value);
}
function put(id, r) {
  if (D.store === 'none') return;
  if (D.store === 'log') fs.appendFileSync(log, '\n' + JSON.stringify([id, r]));
  if (D.store === 'files') {
    const f = path.join(dir, id + '.json');
    if (r) { fs.writeFileSync(f + '.tmp', JSON.stringify(r)); fs.renameSync(f + '.tmp', f); } else fs.rmSync(f, { force: true });
  }
  remember(id, r);
}
if (D.store === 'log' && fs.existsSync(log)) for (const line of fs.readFileSync(log, 'utf8').split('\n')) {
  let row;
  try { row = JSON.parse(line); } catch { continue; } // empty or torn
  remember(row[0], row[1] && load(row[1]));
}
if (D.store === 'files') for (const f of fs.readdirSync(dir)) if (f.endsWith('.json'))
  remember(f.slice(0, -5), load(JSON.parse(fs.readFileSync(path.join(dir, f), 'utf8'))));

// ---- the handler
const problem = (status, error, more) => ({ status, type: 'application/problem+json', body: JSON.stringify({ error }), ...more });
const provider = (body, key, signal) => new Promise(done => {
  const headers = { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(body) };
  if (key) headers['Idempotency-Key'] = key;
  http.request(PROVIDER, { method: 'POST', headers, agent: false, signal }, r => {
    let text = '';
    r.on('data', c => text += c).on('error', () => done({ status: 0 })).on('end', () => {
      let id; try { id = JSON.parse(text).id; } catch {}
      done({ status: r.statusCode, id });
    });
  }).on('error', () => done({ status: 0 })).end(body);
});
function receipt(q, id) {
  const o = { id, object: q.path.slice(1, -1), account: q.tenant, status: 'accepted', captured: !q.query.includes('capture=false'), order: JSON.parse(canon(q.json)) };
  if (!D.pure) o.created = new Date().toISOString();
  return { status: D.status, type: D.type || 'application/json; charset=utf-8', location: `${q.path}/${encodeURIComponent(id)}`, body: JSON.stringify(o) };
}
// Gives { res, then, job }: `then` says what becomes of the key.
async function handler(q, key, signal) {
  const broke = { res: problem(500, 'handler failed'), then: D.onBreak };
  if (q.broken && D.breakAt === 'before') return broke;
  const body = `{"account":"${q.tenant}","operation":${JSON.stringify(q.method + ' ' + q.url)},"order":${canon(q.json)}}`;
  if (D.outbox) return { res: receipt(q, 'pay_' + crypto.randomUUID()), then: 'store', job: { body, key: key || crypto.randomUUID() } };
  let p = await provider(body, key, signal);
  for (let i = 0; key && p.status === 503 && i < (D.retries || 0); i++) { await sleep(40); p = await provider(body, key, signal); }
  if (p.status === 503) {
    if (D.ignoreRefusal) return { res: receipt(q, 'pay_' + crypto.randomUUID()), then: 'store' };
    return { res: problem(502, 'provider refused'), then: D.onRefusal };
  }
  if (p.status < 200 || p.status > 299) return { res: problem(502, 'outcome unknown'), then: key || signal?.aborted ? 'release' : 'store' };
  return q.broken ? broke : { res: receipt(q, p.id ?? sha(key || crypto.randomUUID())), then: 'store' };
}
async function deliver(id, job) {
  await sleep(20);
  while ((await provider(job.body, job.key)).status !== 200) await sleep(100);
  if (id) put(id, { ...records.get(id), job: undefined });
}

// ---- the layer
const busy = () => { const s = D.busy === 'wait' ? 409 : D.busy; return problem(s, 'in progress', { retry: s === 429 || s === 503 }); };
const replay = r => ({ ...(D.replay && r.res.status < 300 ? D.replay(r.res, r) : r.res), replayed: true,
  status: r.res.status < 300 && D.replayStatus || r.res.status });
async function layer(q, gone) {
  const id = sha(JSON.stringify(D.scope(q))), print = sha(JSON.stringify(D.print(q))), began = Date.now();
  let r;
  for (;;) {
    r = records.get(id);
    if (r?.res && Date.now() - r.at > D.ttl) r = undefined;
    if (!r) break;
    if (D.joinBlind && live.has(id)) return (await live.get(id)).res;
    if (r.print !== print) {
      if (D.evictOnMismatch && r.res) put(id, null);
      return problem(D.mismatch, 'key was used for another request');
    }
    if (r.res) return replay(r);
    if (r.state === 'free') break;
    if (r.state === 'wedged') return busy();
    const expired = Date.now() - r.at >= LEASE;
    if (live.has(id)) {
      if (D.noLock || D.takeover && expired) break;
      if (D.busyUnlocks) put(id, { ...r, state: 'free' });
    } else if (expired && D.orphan === 'rerun') break;
    else if (expired && D.orphan === 'final') {
      const res = problem(500, 'the outcome of this request is unknown; contact support');
      put(id, { ...r, res });
      return res;
    } else if (D.renew) put(id, { ...r, at: Date.now() });
    if (D.busy !== 'wait' && !(Date.now() - began < D.patience)) return busy();
    await sleep(15);
  }
  if (D.gap && !r) await sleep(D.gap);
  const claim = { key: q.key, print, state: 'running', at: Date.now(), token: r?.token || crypto.randomUUID() };
  put(id, claim);
  const attempt = handler(q, D.pass?.(q, claim), D.hangup === 'cancel' ? gone : undefined);
  live.set(id, attempt);
  const { res, then, job } = await attempt, mine = live.get(id) === attempt;
  if (mine) live.delete(id);
  if (D.takeover && D.pass) { // fencing
    if (records.get(id)?.res) return replay(records.get(id));
    if (!mine && then !== 'store') return res;
  }
  if (then === 'busy' || D.hangup === 'unsaved' && gone.aborted) put(id, { ...claim, state: 'wedged' });
  else if (then === 'store') put(id, { ...claim, at: Date.now(), res, job });
  else if (then === 'release') put(id, { ...claim, state: 'free' });
  else if (then === 'delete') put(id, null); // 'lease' leaves the claim to expire
  if (job) deliver(id, job);
  return res;
}

const TENANTS = new Map([['key-of-alpha', 'alpha'], ['key-of-bravo', 'bravo']]);
async function serve(req, raw, gone) {
  const p = req.url.split('?')[0], api = req.headers['x-api-key'];
  const q = { method: req.method, url: req.url, path: p, query: req.url.slice(p.length), raw, key: req.headers['idempotency-key'],
    tenant: TENANTS.get(api) || (D.guests && !api ? 'guest' : null), broken: req.headers['x-break'] === '1' };
  if (!['POST /charges', 'POST /payouts', 'PUT /charges'].includes(`${q.method} ${p}`)) return problem(404, 'no such route');
  if (!q.tenant) {
    if (D.replayBeforeAuth && !api) for (const r of records.values()) if (r.key === q.key && r.res) return replay(r);
    return problem(401, 'unauthorized');
  }
  try { q.json = JSON.parse(raw); } catch {}
  if (!isObj(q.json) || Array.isArray(q.json)) return problem(400, 'the body must be a JSON object');
  if (q.key === undefined && !D.needKey) {
    const { res, job } = await handler(q);
    if (job) deliver(null, job);
    return res;
  }
  if (!q.key || !D.valid(q.key)) return problem(400, 'missing or invalid Idempotency-Key');
  return layer(q, gone);
}
http.createServer((req, out) => {
  const chunks = [], gone = new AbortController();
  out.on('close', () => { if (!out.writableEnded) gone.abort(); });
  req.on('error', () => {}).on('data', c => chunks.push(c)).on('end', async () => {
    const r = await serve(req, Buffer.concat(chunks), gone.signal).catch(e => { console.error(e); return problem(500, 'internal'); });
    const h = { 'Content-Type': r.type, 'X-Request-Id': crypto.randomUUID() };
    if (!D.chunked) h['Content-Length'] = Buffer.byteLength(r.body);
    if (r.location) h.Location = r.location;
    if (r.retry) h['Retry-After'] = '1';
    if (r.replayed && D.mark) h['Idempotent-Replayed'] = 'true';
    out.writeHead(r.status, h).end(r.body);
  });
}).listen(+PORT, '127.0.0.1', () => { for (const [id, r] of records) if (r.job) deliver(id, r.job); });
