"""Writes down the calls that running code makes of some functions and classes, as scripts."""

from __future__ import annotations

import inspect
from collections import Counter
from types import FrameType
from typing import Any

from samekey_values import Tagger

# Of each function.
MOST_FUNCTION_CALLS = 12
TAKES_ANY_NUMBER, TAKES_ANY_KEYWORD = 0x04, 0x08
MOST_OBJECT_CALLS = 60


class InnerCalls:
    def __init__(self, signatures: dict[object, dict[str, Any]], records: dict[str, Any]) -> None:
        """`signatures` has those of the calls that are wanted, by their code."""
        self.signatures, self.records = signatures, records
        # A function's call stands alone, and those on objects make one script.
        self.of_functions: list[list[Any]] = []
        self.on_objects: list[Any] = []
        # By its id: each object, and the index of the call that gave it.
        self.objects: dict[int, tuple[object, int]] = {}
        # The call on an object that is under way. Those that it makes are its own business.
        self.outer: FrameType | None = None
        self.is_last_call = False
        self.counts: Counter[str] = Counter()

    def note(self, frame: FrameType, event: str, result: object) -> None:
        """For `sys.setprofile`."""
        signature = self.signatures.get(frame.f_code)
        if event == "return" and frame is self.outer:
            self.outer = None
            if type(result).__name__ in self.records:
                self.objects.setdefault(id(result), (result, len(self.on_objects) - 1))
        elif event != "call" or not signature:
            return
        elif signature["form"] == "call" and "." not in signature["name"]:
            self.note_function(signature, frame)
        elif not self.outer and len(self.on_objects) < MOST_OBJECT_CALLS:
            self.note_member(signature, frame)

    def note_function(self, signature: dict[str, Any], frame: FrameType) -> None:
        self.counts[signature["name"]] += self.is_last_call
        if not self.is_last_call or self.counts[signature["name"]] > MOST_FUNCTION_CALLS:
            return
        if any(id(it) in self.objects for it in frame.f_locals.values()):
            self.add(self.on_objects, signature, frame, self.objects)
        else:
            script: list[Any] = []
            self.add(script, signature, frame, {})
            self.of_functions += [script] * (script not in self.of_functions)

    def note_member(self, signature: dict[str, Any], frame: FrameType) -> None:
        own, form = frame.f_locals.get(next(iter(frame.f_code.co_varnames), "")), signature["form"]
        is_on_object = form not in ("call", "new")
        if is_on_object and id(own) not in self.objects:
            self.objects[id(own)] = own, len(self.on_objects)
            self.on_objects.append({"form": "new", "name": type(own).__name__})
        self.add(self.on_objects, signature, frame, self.objects)
        if is_on_object:
            self.on_objects[-1]["on"] = self.objects[id(own)][1]
        elif form == "new":
            self.objects[id(own)] = own, len(self.on_objects) - 1
        self.outer = frame

    def add(self, script: list[Any], signature: dict[str, Any], frame: FrameType, known: dict[int, Any]) -> None:
        arguments, keywords, code, given = [], [], frame.f_code, dict(frame.f_locals)
        if code.co_flags & TAKES_ANY_KEYWORD:
            last = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & TAKES_ANY_NUMBER)
            given.update(given.pop(code.co_varnames[last]))
        for parameter in signature["parameters"]:
            value = given.get(parameter["name"], ...)
            if value is ... or value is parameter.get("default", ...):
                continue
            for own in value or () if parameter["is_repeated"] else [value]:
                data = {"earlier": known[id(own)][1]} if id(own) in known else Tagger(self.records).whole(own)
                if parameter["is_shared"]:
                    script.append({"form": "state", "name": parameter["name"], "arguments": [data]})
                arguments.append({"earlier": len(script) - 1} if parameter["is_shared"] else data)
            keywords += [parameter["name"]] * parameter["is_keyword"]
        script.append(
            {"form": signature["form"], "name": signature["name"], "arguments": arguments, "keywords": keywords}
        )


def code_of(lab: Any, signature: dict[str, Any]) -> object:
    owner, _, member = signature["name"].rstrip("=").partition(".")
    value = getattr(lab, owner, None)
    if isinstance(value, type):
        value = getattr(value, member or "__init__", None)
    value = getattr(value, "fset" if signature["form"] == "set" else "fget", value)
    return getattr(inspect.unwrap(value), "__code__", None) if callable(value) else None
