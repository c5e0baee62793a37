"""The worker's side of the protocol. A lab's `worker.py FOLDER FILE` extends `Run`, and calls `serve`.

It judges nothing. It runs on Python 3.9, with the standard library alone.
"""

from __future__ import annotations

import gc
import json
import os
import sys

from confined import describe, take_streams
from samekey_loading import Answer, replace

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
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
decode, decode_plain = json.JSONDecoder(object_hook=untag).decode, json.JSONDecoder().decode


class Run:
    """One case. Each op is performed by the method that has its name, unless a lab replaces `observations`."""

    def __init__(self, lab: Any, line: bytes, loader: Loader) -> None:
        self.lab, self.line, self.reload, self.reference = lab, line, loader.load, loader.reference
        self.request = decode(line.decode())
        self.ops: list[dict[str, Any]] = self.request.get("ops", [])
        if b'{"cycle":' in line:
            for op in self.ops:
                close_cycles(op, [])
        self.stores: dict[int, Any] = {}
        # How often the op's action ran, and what it raises.
        self.runs = 0
        self.error: BaseException | None = None

    @staticmethod
    def cannot_hold(lab: Any) -> list[str]:
        """What this answer, once loaded, turns out to have no place for."""
        return []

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


class Loader:
    """Loads the answer as the parent's variables ask."""

    def __init__(self, functions: list[str], given: Sequence[str], send: Callable[[object], None]) -> None:
        (root, file), skipped = sys.argv[1:], json.loads(os.environ.pop("SAMEKEY_SKIP"))
        self.functions, self.given = functions, given
        self.answer = Answer(root, file, skipped, send)
        # The correct answer is no module, and has no global name, so that no import can reach it.
        self.reference: dict[str, Any] = {}
        # Without its asserts, since an answer may rely on its own function's taking more than the lab requires.
        exec(compile(os.environ.pop("SAMEKEY_REFERENCE", ""), "<string>", "exec", optimize=1), self.reference)
        replaced = os.environ.pop("SAMEKEY_REPLACE", "")
        self.correct = {name: self.reference[name] for name in replaced.split(",") if name}
        self.answer.classes = {name: value for name, value in self.correct.items() if isinstance(value, type)}

    def load(self) -> Any:
        lab = self.answer.load()
        for function, correct in self.correct.items():
            replace(lab, function, correct)
        # The correct code must raise the errors that the answer catches, and make the records that it expects.
        copies = {name: getattr(lab, name, None) for name in self.given if name in self.reference}
        self.reference.update((name, value) for name, value in copies.items() if isinstance(value, type))
        return lab

    def load_and_report(self, new_run: type[Run]) -> tuple[Any, dict[str, Any]]:
        try:
            lab = self.load()
        except BaseException as error:
            return None, {"load_failed": describe(error, "other")}
        missing = [function for function in self.functions if not callable(getattr(lab, function, None))]
        if missing == self.functions and self.answer.error:
            return None, {"load_failed": describe(self.answer.error, "other")}
        lacks = new_run.cannot_hold(lab)
        return lab, {"loaded": {"missing": missing, "notes": self.answer.notes, "cannot_hold": lacks}}


def serve(lab_name: str, functions: list[str], new_run: type[Run], given: Sequence[str] = ()) -> None:
    """`given` names the classes that an answer has its own copies of."""
    # Cases make many small objects and few cycles.
    gc.set_threshold(50_000)
    requests, send = take_streams()
    send({"protocol": 1, "labs": [lab_name], "can_reset": True})
    loader = Loader(functions, given, send)
    lab, loaded = loader.load_and_report(new_run)
    send(loaded)
    for line in requests:
        run = new_run(lab, line, loader)
        if "reset" in run.request:
            lab, loaded = loader.load_and_report(new_run)
            send(loaded)
        elif run.request["stream"]:
            for observation in run.observations():
                send([observation])
        else:
            send(list(run.observations()))
