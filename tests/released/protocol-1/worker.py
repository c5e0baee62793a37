"""worker.py ANSWER [plain|narrow]: a worker of protocol 1, for both labs.

It stops at any op or value that version 1 does not have, as a worker in a user's hands might.
`plain` says only what is required. `narrow` cannot hold any of the values that a language may lack.
"""

import builtins
import datetime
import decimal
import json
import math
import sys
import traceback

FILE, MODE = sys.argv[1], "".join(sys.argv[2:])
FUNCTIONS = "valid_key canonical fingerprint scoped_key classify remember replay execute key load".split()
LACKS = "unsafe-integers whole-floats non-finite-floats other-types cycles non-text-arguments".split()
OTHERS = {
    "set": set,
    "bytes": bytes,
    "object": object,
    "complex": complex,
    "Decimal": decimal.Decimal,
    "date": lambda: datetime.date(2025, 3, 4),
}
VALUES = ["value", "body", "tenant", "path", "key", "response", "row", "rows"]


def require(condition, what):
    if not condition:
        sys.exit(f"protocol 1 does not send this worker {what}")


def build(wire, above=()):
    if wire is None or isinstance(wire, (bool, str)):
        return wire
    if isinstance(wire, list):
        made = []
        made.extend([build(item, (made, *above)) for item in wire])
        return made
    require(isinstance(wire, dict) and len(wire) == 1, wire)
    ((tag, content),) = wire.items()
    if tag == "int":
        require(abs(int(content)) < 2**53 if MODE == "narrow" else -(2**63) <= int(content) < 2**64, wire)
        return int(content)
    if tag == "float":
        number = float(content)
        require(MODE != "narrow" or (math.isfinite(number) and not number.is_integer()), wire)
        return number
    if tag == "dict":
        made = {}
        made.update([(name, build(item, (made, *above))) for name, item in content])
        return made
    if tag == "twice":
        made = []
        made.extend([build(content, (made, *above))] * 2)
        return made
    require(MODE != "narrow" and (tag == "cycle" or (tag == "other" and content in OTHERS)), wire)
    return above[content] if tag == "cycle" else OTHERS[content]()


def spell(value, depth=0):
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return {"int": str(value)}
    if isinstance(value, float):
        return {"float": json.dumps(value)}
    if isinstance(value, list) and depth < 110:
        return [spell(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < 110:
        return {"dict": [[name, spell(item, depth + 1)] for name, item in value.items()]}
    return {"other": "anything"}


def edit(value, seen):
    if isinstance(value, (list, dict)) and id(value) not in seen:
        seen[id(value)] = value
        for item in list(value.values() if isinstance(value, dict) else value):
            edit(item, seen)
        if isinstance(value, list):
            value.append(0)
        else:
            value["edited"] = 0


def describe(error, kind):
    described = {"kind": kind, "name": type(error).__name__}
    if MODE != "plain":
        described["message"] = str(error)
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename == FILE:
                described["at"] = f"{FILE}:{line}"
    return described


class Case:
    def __init__(self, lab):
        self.lab, self.stores, self.calls = lab, {}, []

    def observe(self, op):
        reused = {}
        if op["op"] == "again":
            op, earlier = self.calls[op["call"]]
            part = "response" if op["op"] == "remember" else "body"
            reused[part] = earlier[part]
        parts = {**{name: build(op[name]) for name in VALUES if name in op}, **reused}
        if MODE == "narrow":
            require(all(isinstance(parts.get(name, ""), str) for name in ["value", "tenant", "path", "key"]), op)
        self.calls.append((op, parts))
        self.runs, self.error = 0, None
        try:
            parts["result"] = self.run(op, parts)
            observation = {"returned": spell(parts["result"])}
        except Exception as error:
            kind = "action" if error is self.error else "refusal" if isinstance(error, ValueError) else "other"
            observation = {"raised": describe(error, kind)}
        return {**observation, "runs": self.runs} if self.runs else observation

    def action(self, response, body=None):
        def run():
            self.runs += 1
            edit(body, {})
            if self.error is not None:
                raise self.error
            return response

        return run

    def run(self, op, parts):
        lab, kind = self.lab, op["op"]
        store = self.stores.setdefault(op.get("store"), [] if kind in ("load", "kept") else {})
        if kind == "valid_key":
            return lab[kind](parts["value"])
        if kind in ("canonical", "fingerprint"):
            return lab[kind](parts["body"])
        if kind == "scoped_key":
            return lab[kind](parts["tenant"], op["method"], parts["path"], parts["key"])
        if kind == "classify":
            return lab[kind](store.get(op["key"]), op["digest"])
        if kind == "replay":
            return lab[kind](store[op["key"]])
        if kind == "execute":
            if "raises" in op["action"]:
                self.error = getattr(builtins, op["action"]["raises"])()
            else:
                parts["response"] = build(op["action"]["returns"])
            action = self.action(parts.get("response"), parts["body"] if op["edits_body"] else None)
            return lab[kind](store, parts["tenant"], op["method"], parts["path"], parts["key"], parts["body"], action)
        if kind == "crowd":
            for n in range(op["count"]):
                if op["through"] == "remember":
                    lab["remember"](store, f"crowd-{n}", "a", n)
                else:
                    lab["execute"](store, "a", "POST", "/", f"crowd-{n}", {}, self.action(n))
            return len(store)
        if kind == "look":
            return self.calls[op["call"]][1].get(op["part"])
        if kind == "read":
            return store
        if kind == "fact_key":
            return lab["key"](parts["row"])
        if kind == "same_fact":
            return lab["key"](parts["rows"][0]) == lab["key"](parts["rows"][1])
        if kind == "load":
            return lab[kind](store, parts["rows"], op["keep"])
        if kind == "kept":
            return sorted(row["event_id"] for row in store)
        if kind == "remember":
            lab[kind](store, op["key"], op["digest"], parts["response"])
        elif kind == "put":
            store[op["key"]] = {"fingerprint": op["digest"], "response": parts["response"]}
        elif kind == "edit":
            edit(self.calls[op["call"]][1].get(op["part"]), {})
        else:
            require(kind == "clear", op)
            store.clear()
        return None


def send(message):
    print(json.dumps(message), flush=True)


def load():
    lab = {"__name__": "answer"}
    try:
        with open(FILE, encoding="utf-8") as source:
            exec(compile(source.read(), FILE, "exec"), lab)
    except Exception as error:
        send({"load_failed": describe(error, "other")})
        return None
    missing = [name for name in FUNCTIONS if name not in lab]
    send({"loaded": {} if MODE == "plain" else {"missing": missing, "notes": ["A note from the worker."]}})
    return lab


def main():
    offers = {"cannot_hold": LACKS if MODE == "narrow" else [], "can_reset": True}
    send({"protocol": 1, **({} if MODE == "plain" else offers)})
    lab = load()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request.get("reset"):
            require(MODE != "plain", "a reset")
            lab = load()
            continue
        observations = map(Case(lab).observe, request["ops"])
        if request["stream"]:
            for observation in observations:
                send([observation])
        else:
            send(list(observations))


main()
