"""Runs the author's side of a lab: its reference, its mutants and its contract. `session.rs` is the other end.

Each line asks for one thing, by the name of a method of `Author`, and gets one line in reply.
"""

from __future__ import annotations

import ast
import inspect
import json
import math
import sys
from types import FrameType
from typing import Any

import confined
from samekey_calls import Given, Script
from samekey_floats import Floats, Nudged
from samekey_reading import Reading
from samekey_source import FILE, Mistake
from samekey_values import Tagger
from samekey_watch import Endless, Output, Tracer, WatchedScript, load, time_limit

MOST_INNER_CALLS = 12


class Author:
    def __init__(self) -> None:
        self.output = sys.stdout = Output()
        self.floats = Floats()

    def read(self, files: dict[str, str]) -> Any:
        return Reading(files, self.output).whole()

    def start(self, request: dict[str, Any]) -> None:
        self.given, settings = Given(**request["given"]), request["settings"]
        self.tracer, self.accepts = Tracer(settings["budget"]), settings["accepts"]
        self.nudged: list[Any] = []
        self.text = request["reference"]
        self.lab = self.reference = load([(FILE, request["reference"])])
        self.contract = load([("contract.py", request["contract"])], vars(self.reference))
        codes = (
            getattr(inspect.unwrap(getattr(self.lab, it["name"])), "__code__", None) for it in request["functions"]
        )
        self.functions = dict(zip(codes, request["functions"]))
        self.tracer.read(request["reference"])

    def mutate(self, files: list[tuple[str, str]]) -> None:
        """Later scripts are run on this mutant."""
        told, self.tracer = self.tracer.told, Tracer(self.tracer.budget)
        self.tracer.told = told
        self.lab = load(files)

    def run(self, calls: list[dict[str, Any]]) -> Any:
        def script(lab: Any, rounding: int) -> WatchedScript:
            return WatchedScript(lab, self.given, self.tracer, self.floats, rounding)

        self.tracer.lines, self.output.line, usual = set(), None, script(self.lab, 0)
        seen = list(usual.observations(calls))
        if self.lab is not self.reference:
            return {"trace": seen}
        reply = {"trace": seen, "lines": sorted(self.tracer.lines), "prints_at": self.output.line}
        reply["work"] = self.tracer.budget - self.tracer.left
        if usual.has_rounded and not any("doubt" in it for it in seen):
            trees = (Nudged(limit).visit(ast.parse(self.text)) for limit in (math.inf, -math.inf))
            self.nudged = self.nudged or [load([(FILE, tree)]) for tree in trees]
            traces = [list(script(*it).observations(calls)) for it in zip(self.nudged, self.floats.other_modes)]
            reply["rounded"] = [trace for trace in traces if trace != seen]
        return reply

    def inner_calls(self, calls: list[dict[str, Any]]) -> list[Any]:
        """A script for each of the first calls that the last of these makes of a step's function."""
        found: list[Any] = []

        def note(frame: FrameType, event: str, _: object) -> None:
            signature = self.functions.get(frame.f_code) if event == "call" and len(found) < MOST_INNER_CALLS else None
            if signature and signature["name"] != calls[-1]["name"]:
                inner = script_for(signature, frame.f_locals, Tagger(self.given.records))
                found.extend([inner] * (inner not in found))

        script = WatchedScript(self.reference, self.given, self.tracer, self.floats, 0)
        for index, call in enumerate(calls):
            sys.setprofile(note if index + 1 == len(calls) else None)
            script.observe(index, call)
        sys.setprofile(None)
        return found

    def accept(self, request: list[Any]) -> bool:
        """A result on which the contract's function fails, such as `None` for a list, is not accepted."""
        call, got = request
        script, function = Script(self.reference, self.given), getattr(self.contract, self.accepts[call["name"]])
        try:
            with time_limit():
                arguments, keywords = script.build(call.get("arguments", [])), call.get("keywords", [])
                count = len(arguments) - len(keywords)
                arguments, named = arguments[:count], dict(zip(keywords, arguments[count:]))
                if "." not in call["name"]:
                    arguments, named = with_defaults(getattr(self.reference, call["name"]), function, arguments, named)
                return bool(function(script.build(got), *arguments, **named))
        except (Exception, Endless):
            return False


def script_for(signature: dict[str, Any], arguments: dict[str, Any], tagger: Tagger) -> list[Any]:
    calls: list[Any] = []
    call: dict[str, Any] = {"form": "call", "name": signature["name"], "arguments": [], "keywords": []}
    for parameter in signature["parameters"]:
        value = arguments.get(parameter["name"])
        for data in map(tagger.whole, value or () if parameter["is_repeated"] else [value]):
            if parameter["is_shared"]:
                calls.append({"form": "state", "name": parameter["name"], "arguments": [data]})
            call["arguments"].append({"earlier": len(calls) - 1} if parameter["is_shared"] else data)
        call["keywords"] += [parameter["name"]] * parameter["is_keyword"]
    return [*calls, call]


def with_defaults(step: Any, accept: Any, arguments: list[Any], named: dict[str, Any]) -> tuple[Any, Any]:
    """The arguments in the form that the contract's function takes them."""
    bound = inspect.signature(step).bind(*arguments, **named)
    bound.apply_defaults()
    wanted = inspect.signature(accept).parameters
    if bound.kwargs.keys() <= wanted.keys():
        return bound.args, bound.kwargs
    return [*bound.args, *bound.kwargs.values()], {}


def main() -> None:
    requests, send = confined.take_streams()
    author = Author()
    for line in requests:
        ((name, request),) = json.loads(line).items()
        try:
            send({"Ok": getattr(author, name)(request)})
        except Mistake as mistake:
            send({"Err": str(mistake)})


if __name__ == "__main__":
    main()
