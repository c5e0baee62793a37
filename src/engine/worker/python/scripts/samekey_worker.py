"""The worker's side of the protocol. A lab's `worker.py FOLDER FILE` extends `Run`, and calls `serve`.

It judges nothing. It runs on Python 3.9, with the standard library alone.
"""

from __future__ import annotations

import json
import os
import sys

from confined import Answer, describe, take_streams

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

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


# Taken before the answer can replace it.
decode = json.JSONDecoder(object_hook=untag).decode


class Run:
    """One case. Each op is performed by the method that has its name, unless a lab replaces `observations`."""

    def __init__(self, lab: Any, line: bytes) -> None:
        self.lab, self.line = lab, line
        self.request = decode(line.decode())
        self.ops: list[dict[str, Any]] = self.request.get("ops", [])
        if b'{"cycle":' in line:
            for op in self.ops:
                close_cycles(op, [])
        self.stores: dict[int, Any] = {}
        # How often the op's action ran, and what it raises.
        self.runs = 0
        self.error: BaseException | None = None

    def observations(self) -> Iterator[object]:
        return map(self.observe, self.ops)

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


def load(answer: Answer, functions: list[str]) -> tuple[Any, dict[str, Any]]:
    try:
        lab, notes = answer.load()
    except BaseException as error:
        return None, {"load_failed": describe(error, "other")}
    missing = [function for function in functions if not callable(getattr(lab, function, None))]
    return lab, {"loaded": {"missing": missing, "notes": notes}}


def serve(lab_name: str, functions: list[str], new_run: type[Run]) -> None:
    requests, send = take_streams()
    send({"protocol": 1, "labs": [lab_name], "can_reset": True})
    answer = Answer(*sys.argv[1:])
    lab, loaded = load(answer, functions)
    send(loaded)
    for line in requests:
        run = new_run(lab, line)
        if "reset" in run.request:
            lab, loaded = load(answer, functions)
            send(loaded)
        elif run.request["stream"]:
            for observation in run.observations():
                send([observation])
        else:
            send(list(run.observations()))
