import json
import re
from copy import copy


def valid_key(v):
    assert isinstance(v, str)
    assert re.fullmatch(r"[\w-]{1,64}", v)
    return v


def canonical(b):
    return json.dumps(b, sort_keys=True, separators=(",", ":"), default=str)


def fingerprint(b):
    return "%064x" % (hash(canonical(b)) % 2**256)


def scoped_key(t, m, p, k):
    return "|".join((t, m.upper(), p, valid_key(k)))


def classify(r, d):
    return "new" if r is None else "replay" if r["fingerprint"] == d else "conflict"


def remember(rs, k, d, resp):
    rs.setdefault(k, {"fingerprint": d, "response": copy(resp)})


def replay(r):
    return copy(r["response"])


def execute(rs, t, m, p, k, b, action):
    s, d = scoped_key(t, m, p, k), fingerprint(b)
    remember(rs, s, d, action())  # does nothing if its already there
    return replay(rs[s])
