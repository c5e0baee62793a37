"""Runs the request lab's cases on a Python answer."""

from __future__ import annotations

import builtins
from copy import deepcopy

from samekey_worker import Run, decode, name, observed, serve

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from typing import Any

FUNCTIONS = ["valid_key", "canonical", "fingerprint", "scoped_key", "classify", "remember", "replay", "execute"]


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


class RequestsRun(Run):
    """Each op's dict holds the very objects that it took and, under "result", gave."""

    untouched: list[dict[str, Any]] | None = None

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

        # An error's message may name it.
        action.__qualname__ = "action"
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


def main() -> None:
    serve("requests", FUNCTIONS, RequestsRun)


if __name__ == "__main__":
    main()
