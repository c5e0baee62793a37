"""Lambdas and short, positional-only parameters under other names."""

import copy as c, hashlib as h, json as j, re
from functools import partial


def no(*_):
    raise ValueError


dump = partial(j.dumps, separators=",:")
valid_key = lambda s, /: s if isinstance(s, str) and re.fullmatch(r"(?a)[\w-]{1,64}", s) else no()
canonical = lambda d, /: dump(d, sort_keys=True, ensure_ascii=False, allow_nan=False, default=no) if isinstance(d, dict) else no()
fingerprint = lambda d, /: h.sha256(canonical(d).encode()).hexdigest()
scoped_key = lambda t, m, p, k, /: dump([valid_key(t), m.upper(), p if isinstance(p, str) and p[:1] == "/" else no(), valid_key(k)])
classify = lambda r, f, /: "new" if r is None else ("conflict", "replay")[r["fingerprint"] == f]
remember = lambda db, k, f, v, /: no() if k in db else db.setdefault(k, {"fingerprint": f, "response": c.deepcopy(v)})
replay = lambda r, /: c.deepcopy(r["response"])


def execute(db, *rest):
    *where, d, fn = rest
    k, f = scoped_key(*where), fingerprint(d)
    if (s := classify(db.get(k), f)) == "conflict":
        no()
    return replay(db[k] if s == "replay" else remember(db, k, f, fn()))
