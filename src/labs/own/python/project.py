"""Runs scripts and written tests on a user's modules, and on their mutants. `session.rs` is the other end."""

from __future__ import annotations

import builtins
import contextlib
import dis
import json
import random
import re
import sys
import unittest
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

import confined
from samekey_calls import Given, Script, raised
from samekey_guards import SHIFT, Guards
from samekey_order import reordered
from samekey_outline import namespace
from samekey_project import NeedsReload, Project
from samekey_values import TOO_LARGE, Tagger
from samekey_watch import Endless, time_limit

# How many lines a call of the original may run, and how many times that a mutant's may.
BUDGET, MUTANTS_SHARE = 20_000, 10
VARYING = {"varying": None}
# These read the clock where it cannot be moved.
TELLS_DATE = r"(now|utcnow|today)(?=\()|(localtime|gmtime|ctime)(?=\(\))|time\.strftime"
KEEPS_DATE = re.compile(
    r"(?m)^ {0,4}([A-Z_]\w*)(?:: .*)? = .*\b(?:now|utcnow|today|time|localtime|environ|getenv)\b[(\[.]"
)
# The modules of the classes that stand for a file or a connection which is open.
HANDLES = ("_io", "shelve", "_dbm", "_gdbm", "dbm.dumb", "mmap", "socket")
# They come of an argument of the wrong type, which is nothing to pin.
SLIPS = (TypeError, AttributeError, NameError, ImportError)
# A script is run again, to see what varies, unless its path has been steady so many times.
STEADY_ENOUGH = 8
MOST_ALIASES = 4


class Auditor:
    def start(self, request: dict[str, Any]) -> None:
        self.guards, self.project = Guards(), Project(request["layout"])
        self.homes, self.given = request["homes"], Given([], [], request["records"], "")
        self.is_original, self.is_traced, self.left = True, True, 0
        self.lines: set[int] = set()
        self.last_line = 0
        self.chance: object = None
        self.steady_runs: Counter[tuple[int, ...]] = Counter()
        self.load()
        self.dated = self.lines_with(TELLS_DATE)
        # What a module works out from the time as it is loaded.
        names = {name for text in self.project.texts.values() for name in KEEPS_DATE.findall(text)}
        self.dated |= self.lines_with(*names)
        values = [pair for module, _ in self.project.loaded() for pair in vars(module).items()]
        self.with_handles = self.lines_with(*(name for name, it in values if type(it).__module__ in HANDLES))

    def lines_with(self, *patterns: str) -> set[int]:
        found = re.compile(rf"(?<!\w)({'|'.join(patterns)})(?!\w)").search
        rows = [(self.project.offsets[path], text.split("\n")) for path, text in self.project.texts.items() if patterns]
        return {offset + at for offset, own in rows for at, row in enumerate(own, 1) if found(row)}

    def load(self) -> None:
        self.project.forget()
        with time_limit():
            self.lab = namespace(self.homes)

    def mutate(self, edit: dict[str, Any]) -> None:
        self.is_original = False
        self.project.unpatch()
        try:
            if self.project.replaced and edit["code"]:
                self.project.replaced = {}
                self.load()
            self.project.patch(edit)
        except NeedsReload:
            self.project.replace_file(edit)
            # If it does not load, every call of it fails.
            self.lab = None
            with contextlib.suppress(Exception, Endless):
                self.load()

    def reorder(self, _: None) -> None:
        loaded = [self.project.paths[file] for file, name in self.project.modules.items() if name in sys.modules]
        self.project.replaced = {path: reordered(self.project.texts[path]) for path in loaded}
        self.load()

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self.step if frame.f_code.co_filename in self.project.offsets else None

    def step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.last_line = self.project.offsets[frame.f_code.co_filename] + frame.f_lineno
            self.lines.add(self.last_line)
            self.left -= 1
            if self.left < 0:
                raise Endless
        return self.step

    def observe(self, calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
        self.project.clear_caches()
        return list(AuditedScript(self).observations(calls))

    def run(self, calls: list[dict[str, Any]]) -> Any:
        self.lines, self.chance = set(), random.getstate() if self.is_original else None
        trace = self.observe(calls)
        if not self.is_original:
            return {"trace": trace}
        path = tuple(sorted(self.lines))
        reply = {"trace": trace, "lines": path, "work": BUDGET - self.left}
        self.steady_runs[path] += 1
        if self.steady_runs[path] <= STEADY_ENOUGH and not any("doubt" in it for it in trace):
            before, self.guards.shift, self.is_traced = json.dumps(trace), SHIFT, False
            for seen, again in zip(trace, self.observe(calls)):
                keep_steady(seen, again)
            self.guards.shift, self.is_traced = 0, True
            if json.dumps(trace) != before:
                self.steady_runs[path] = -sys.maxsize
        return reply

    def test(self, source: str) -> bool | None:
        """Whether the one test in this file passes. `None` if that varies, or if it has effects."""
        outcomes = set()
        for self.guards.shift in (0, SHIFT, 0, SHIFT):
            names: dict[str, Any] = {"__name__": "gap", "__file__": ""}
            self.project.clear_caches()
            try:
                exec(source, names)
                case, self.guards.is_on = names.get("TestGaps"), True
                found = [it for name, it in vars(case).items() if name[:5] == "test_"] if case else []
                found[0](unittest.TestCase()) if case else list(names.values())[-1]()
                outcomes.add(True)
            except BaseException:
                outcomes.add(False)
            self.guards.is_on = False
        has_effects, self.guards.has_effects = self.guards.has_effects, False
        return None if has_effects or len(outcomes) > 1 else outcomes.pop()


class AuditedScript(Script):
    def __init__(self, auditor: Auditor) -> None:
        super().__init__(auditor.lab, auditor.given)
        self.auditor = auditor
        self.doubt: list[str] | None = None
        self.aliases: list[list[str]] = []

    def watch(self, work: Callable[..., Any], *arguments: Any) -> Any:
        auditor = self.auditor
        auditor.left, auditor.guards.is_on = BUDGET * (1 if auditor.is_original else MUTANTS_SHARE), True
        sys.settrace(auditor.enter if auditor.is_traced else None)
        try:
            return work(*arguments)
        finally:
            sys.settrace(None)
            auditor.guards.is_on = False

    def perform(self, index: int, call: dict[str, Any], arguments: list[Any], tagger: Tagger) -> Any:
        result = super().perform(index, call, arguments, tagger)
        first: dict[int, str] = {}
        for root, value in [*enumerate(arguments), ("result", self.results.get(index))]:
            find_aliases(value, f"${root}", first, self.aliases)
        return result

    def sharing(self, in_result: list[object], held: set[int]) -> list[str]:
        return []

    def observe(self, index: int, call: dict[str, Any]) -> dict[str, Any]:
        auditor, self.doubt, self.aliases = self.auditor, None, []
        seen = super().observe(index, call)
        if auditor.guards.has_effects or not auditor.with_handles.isdisjoint(auditor.lines):
            self.doubt, auditor.guards.has_effects = ["effects", f":{auditor.last_line}"], False
        elif seen.get("returned") is TOO_LARGE:
            self.doubt = ["large", ""]
        if self.aliases:
            seen["aliases"] = self.aliases[:MOST_ALIASES]
        if auditor.is_original and (auditor.chance != random.getstate() or not auditor.dated.isdisjoint(auditor.lines)):
            keep_steady(seen, {key: ... for key in seen})
        return {**seen, "doubt": self.doubt} if self.doubt else seen

    def failure(self, error: BaseException) -> dict[str, Any]:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        assert trace
        code, files = trace.tb_frame.f_code, self.auditor.project.offsets
        is_meant = code.co_filename in files and dis.opname[code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        if isinstance(error, (Endless, RecursionError, MemoryError)):
            self.doubt = ["endless", ""]
        elif (
            not is_meant
            and error not in self.stub_errors
            and (isinstance(error, SLIPS) or "samekey_" in code.co_filename)
        ):
            self.doubt = ["accident", ""]
        seen = raised(error)
        # A test can name only a class that it can import, and should not pin another library's words.
        known = [it for it in [seen["name"], *seen["bases"]] if hasattr(builtins, it) or it in self.auditor.homes]
        is_pinned = (is_meant and len(seen["message"]) < 200) or not self.auditor.is_original
        return {**seen, "name": [*known, "BaseException"][0], "message": seen["message"] * is_pinned, "at": None}


def find_aliases(value: Any, path: str, first: dict[int, str], aliases: list[list[str]]) -> None:
    """`first` has the path at which each list, dict and set was first met."""
    if type(value) in (list, dict, set) and first.setdefault(id(value), path) != path:
        aliases.append([path, first[id(value)]])
    elif type(value) in (list, dict, tuple) and path.count("[") < 4 and len(value) < 50:
        for key, item in value.items() if type(value) is dict else enumerate(value):
            if type(item) in (list, dict, set, tuple) and type(key) in (str, int):
                find_aliases(item, f"{path}[{json.dumps(key, ensure_ascii=False)}]", first, aliases)


def keep_steady(seen: dict[str, Any], again: dict[str, Any]) -> None:
    if "returned" in seen and "returned" in again:
        seen["returned"] = again["returned"] = steady(seen["returned"], again["returned"])
    if (
        "raised" in seen
        and isinstance(again.get("raised"), dict)
        and seen["raised"]["message"] != again["raised"]["message"]
    ):
        seen["raised"]["message"] = again["raised"]["message"] = ""
    if seen != again:
        seen.setdefault("doubt", ["senseless", ""])


def steady(one: Any, other: Any) -> Any:
    """A tagged value, with each part that differs in the other left out."""
    if one == other:
        return one
    if type(one) is list and type(other) is list and len(one) == len(other):
        return list(map(steady, one, other))
    tag = next(iter(one)) if type(one) is dict and type(other) is dict and one.keys() == other.keys() else None
    if tag == "tuple" and len(one[tag]) == len(other[tag]):
        return {tag: steady(one[tag], other[tag])}
    pairs = [it[tag] if tag == "dict" else it[tag][2] for it in (one, other) if tag in ("dict", "record")]
    if pairs and [key for key, _ in pairs[0]] == [key for key, _ in pairs[1]]:
        merged = [[key, steady(value, twin)] for (key, value), (_, twin) in zip(*pairs)]
        return {tag: merged if tag == "dict" else [*one[tag][:2], merged]}
    return VARYING


def main() -> None:
    requests, send = confined.take_streams()
    auditor = Auditor()
    for line in requests:
        ((name, request),) = json.loads(line).items()
        try:
            send({"Ok": getattr(auditor, name)(request)})
        except BaseException as error:
            send({"Err": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
