"""Runs the author's side of a lab: its reference, its mutants and its contract. `session.rs` is the other end.

Each line asks for one thing, by the name of a method of `Author`, and gets one line in reply.
"""

from __future__ import annotations

import ast
import inspect
import json
import math
import sys
from typing import Any

import confined
from samekey_calls import Given, Script
from samekey_floats import Floats, Nudged
from samekey_inner import InnerCalls, code_of
from samekey_order import reordered
from samekey_reading import Reading
from samekey_source import FILE, Mistake
from samekey_watch import Endless, Output, Tracer, WatchedScript, load, time_limit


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
        self.signatures = request["signatures"]
        self.tracer.meant_ragged = set(settings["ragged"])
        self.tracer.read(request["reference"])

    def mutate(self, files: list[tuple[str, str]]) -> None:
        """Later scripts are run on this mutant."""
        told, self.tracer = self.tracer.told, Tracer(self.tracer.budget)
        self.tracer.told = told
        self.lab = load(files)

    def reorder(self, _: None) -> None:
        self.lab = load([(FILE, reordered(self.text))])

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

    def inner_calls(self, request: list[Any]) -> list[Any]:
        step, calls = request
        others = {code_of(self.reference, it): it for it in self.signatures if it["step"] != step}
        inner = InnerCalls(others, self.given.records)
        script = WatchedScript(self.reference, self.given, self.tracer, self.floats, 0)
        sys.setprofile(inner.note)
        for index, call in enumerate(calls):
            inner.is_last_call = index + 1 == len(calls)
            script.observe(index, call)
        sys.setprofile(None)
        return [*inner.of_functions, inner.on_objects]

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
