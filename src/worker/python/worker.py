"""worker.py FOLDER FILE: runs cases on a Python answer, and reports what happened.

It judges nothing. It runs on Python 3.9, with the standard library alone.
"""

from __future__ import annotations

import builtins
import copy
import json
import os
import sys

from confined import Answer, describe, take_streams

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from typing import Any

FUNCTIONS = ["valid_key", "canonical", "fingerprint", "scoped_key", "classify", "remember", "replay", "execute"]
FUNCTIONS += ["key", "load"]
DEEPEST_OBSERVED = 110


class Cycle(int):
    """Stands in a value for the container so many levels out, until that exists."""


def other(kind: str) -> object:
    if kind == "Decimal":
        return __import__("decimal").Decimal(1)
    if kind == "date":
        return __import__("datetime").date(2025, 3, 4)
    return {"set": {"a"}, "bytes": b"a", "complex": 1j}.get(kind) or object()


TAGS: dict[str, Any] = {
    "int": int,
    "float": float,
    "dict": dict,
    "twice": lambda item: [item, item],
    "cycle": Cycle,
    "other": other,
}


def untag(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        for tag in members:
            if tag in TAGS:
                return TAGS[tag](members[tag])
    return members


def close_cycles(value: Any, above: list[Any]) -> None:
    if isinstance(value, (list, dict)) and not any(value is outer for outer in above):
        above = [value, *above]
        for place, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if isinstance(item, Cycle):
                value[place] = above[item]
            else:
                close_cycles(item, above)


def tag(value: Any, room: int) -> Any:
    kind = type(value)
    if kind is str or value is None or kind is bool:
        return value
    if not room:
        raise RecursionError
    if isinstance(value, int):
        return {"int": int.__repr__(value)}
    if isinstance(value, dict):
        return {"dict": [[name(key), tag(item, room - 1)] for key, item in value.items()]}
    if isinstance(value, list):
        return [tag(item, room - 1) for item in value]
    if isinstance(value, float):
        return {"float": float.__repr__(value)}
    if isinstance(value, str):
        return str.__str__(value)
    return {"other": kind.__name__}


def name(key: object) -> str:
    return str.__str__(key) if isinstance(key, str) else f"<{key!r}>"


def observed(value: Any) -> Any:
    try:
        return tag(value, DEEPEST_OBSERVED)
    except (RecursionError, ValueError):
        return {"other": "too deep or too large"}


def observed_record(record: Any) -> Any:
    """Field by field, so that an extra field may hold anything."""
    if not hasattr(record, "items"):
        return observed(record)
    return {"dict": [[name(field), observed(value)] for field, value in record.items()]}


def edit(value: Any) -> None:
    pending, edited = [value], set()
    while pending:
        value = pending.pop()
        if isinstance(value, (list, dict)) and id(value) not in edited:
            edited.add(id(value))
            if isinstance(value, list):
                pending += value
                value.append(0)
            else:
                pending += value.values()
                value["edited"] = 0


class Run:
    """One case. Each op's dict holds the very objects that it took and, under "result", gave."""

    def __init__(self, lab: Any, line: bytes) -> None:
        self.lab, self.line = lab, line
        self.request = decode(line.decode())
        self.ops: list[dict[str, Any]] = self.request.get("ops", [])
        if b'{"cycle":' in line:
            for op in self.ops:
                close_cycles(op, [])
        self.untouched: list[dict[str, Any]] = []
        self.stores: dict[int, Any] = {}
        self.runs = 0
        self.error: BaseException | None = None

    def observe(self, op: dict[str, Any]) -> dict[str, Any]:
        self.runs, self.error = 0, None
        try:
            outcome = {"returned": getattr(self, op["op"])(op)}
        except BaseException as error:
            if isinstance(error, MemoryError) and error is not self.error:
                os.write(2, b"\nMemoryError: the memory limit was reached\n")
                os._exit(1)
            kind = "action" if error is self.error else "refusal" if isinstance(error, ValueError) else "other"
            outcome = {"raised": describe(error, kind)}
        if self.runs:
            outcome["runs"] = self.runs
        return outcome

    def records(self, op: dict[str, Any]) -> Any:
        return self.stores.setdefault(op["store"], {})

    def valid_key(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.valid_key(op["value"]))

    def canonical(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.canonical(op["body"]))

    def fingerprint(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.fingerprint(op["body"]))

    def scoped_key(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.scoped_key(op["tenant"], op["method"], op["path"], op["key"]))

    def classify(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.classify(self.records(op).get(op["key"]), op["digest"]))

    def remember(self, op: dict[str, Any]) -> None:
        self.lab.remember(self.records(op), op["key"], op["digest"], op["response"])

    def replay(self, op: dict[str, Any]) -> Any:
        op["result"] = self.lab.replay(self.records(op)[op["key"]])
        return observed(op["result"])

    def execute(self, op: dict[str, Any]) -> Any:
        op["response"] = op["action"].get("returns")
        if "raises" in op["action"]:
            self.error = getattr(builtins, op["action"]["raises"], RuntimeError)()

        def action() -> Any:
            self.runs += 1
            if op["edits_body"]:
                edit(op["body"])
            if self.error is not None:
                raise self.error
            return op["response"]

        op["result"] = self.lab.execute(
            self.records(op), op["tenant"], op["method"], op["path"], op["key"], op["body"], action
        )
        return observed(op["result"])

    def again(self, op: dict[str, Any]) -> Any:
        self.untouched = self.untouched or decode(self.line.decode())["ops"]
        call = op["call"]
        op.update(deepcopy(self.untouched[call]))
        reused = "response" if op["op"] == "remember" else "body"
        op[reused] = self.ops[call][reused]
        return getattr(self, op["op"])(op)

    def crowd(self, op: dict[str, Any]) -> Any:
        records, number = self.records(op), 0

        def action() -> int:
            self.runs += 1
            return number

        for number in range(op["count"]):
            if op["through"] == "remember":
                self.lab.remember(records, f"crowd-{number}", "a", number)
            else:
                self.lab.execute(records, "a", "POST", "/", f"crowd-{number}", {}, action)
        return observed(len(records))

    def fact_key(self, op: dict[str, Any]) -> Any:
        return observed(self.lab.key(op["row"]))

    def same_fact(self, op: dict[str, Any]) -> Any:
        return bool(self.lab.key(op["rows"][0]) == self.lab.key(op["rows"][1]))

    def load(self, op: dict[str, Any]) -> Any:
        keep = [] if op["keep"] == "first" else [op["keep"]]
        return observed(self.lab.load(self.stores.setdefault(op["store"], []), op["rows"], *keep))

    def kept(self, op: dict[str, Any]) -> Any:
        return observed(sorted(str(row["event_id"]) for row in self.stores.get(op["store"], [])))

    def put(self, op: dict[str, Any]) -> None:
        self.records(op)[op["key"]] = {"fingerprint": op["digest"], "response": op["response"]}

    def clear(self, op: dict[str, Any]) -> None:
        self.records(op).clear()

    def edit(self, op: dict[str, Any]) -> None:
        edit(self.ops[op["call"]].get(op["part"]))

    def look(self, op: dict[str, Any]) -> Any:
        return observed(self.ops[op["call"]].get(op["part"]))

    def read(self, op: dict[str, Any]) -> Any:
        return {"dict": [[name(key), observed_record(record)] for key, record in self.records(op).items()]}


# Taken before the answer can replace them.
decode = json.JSONDecoder(object_hook=untag).decode
deepcopy = copy.deepcopy


def load(answer: Answer) -> tuple[Any, dict[str, Any]]:
    try:
        lab, notes = answer.load()
    except BaseException as error:
        return None, {"load_failed": describe(error, "other")}
    missing = [function for function in FUNCTIONS if not callable(getattr(lab, function, None))]
    return lab, {"loaded": {"missing": missing, "notes": notes}}


def main() -> None:
    requests, send = take_streams()
    send({"protocol": 1, "can_reset": True})
    answer = Answer(*sys.argv[1:])
    lab, loaded = load(answer)
    send(loaded)
    for line in requests:
        run = Run(lab, line)
        if "reset" in run.request:
            lab, loaded = load(answer)
            send(loaded)
        elif run.request["stream"]:
            for op in run.ops:
                send([run.observe(op)])
        else:
            send([run.observe(op) for op in run.ops])


if __name__ == "__main__":
    main()
