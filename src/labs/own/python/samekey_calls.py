"""Makes the calls of one script, and says what each did. `observation.rs` describes the result."""

from __future__ import annotations

import _operator
import builtins
import gc
import marshal
import os
import sys

from confined import describe
from samekey_values import MOST_NODES, Builder, Tagger, time_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# Operators are used as a caller would use them, so an answer may provide them in any way that Python allows.
BUILTIN_OPERATORS = ("len", "iter", "next", "bool", "str", "repr", "reversed", "int", "float", "round", "divmod")
# In seconds since 1970, the time at which a clock of dates starts.
FIRST_DATE = 1_709_078_400
CODE = (type, type(os), type(describe), type(len))


class Given:
    """What an answer is told of its lab."""

    def __init__(self, steps: list[str], names: list[str], records: dict[str, Any], source: str) -> None:
        """`source` defines the `names` that students are given, and imports what the examples need."""
        self.steps, self.names, self.records, self.source = steps, names, records, source
        self.defined: dict[str, Any] = {}

    def namespace(self) -> dict[str, Any]:
        if not self.defined:
            module = sys.modules["_given"] = type(os)("_given")
            exec(compile(self.source, "<given>", "exec", dont_inherit=True), vars(module))
            self.defined = vars(module)
        return self.defined


class Script(Builder):
    def __init__(self, lab: Any, given: Given) -> None:
        super().__init__()
        self.lab, self.given, self.time = lab, given, 0.0
        # By the index of the call that gave each.
        self.results: dict[int, Any] = {}
        self.shared: set[int] = set()
        self.reach: dict[int | None, set[int]] = {}
        # Each container that the caller holds, by its id, with where it came from.
        self.callers: dict[int, tuple[str, object]] = {}
        self.stub_calls: list[Any] = []
        # `None` once the answer has changed or kept something of the caller's.
        self.last_arguments: list[Any] | None = []
        self.stub_errors: list[BaseException] = []
        self.place = [0, 0]
        self.entered: set[int] = set()
        self.examples: dict[str, Any] = {}

    def find(self, name: str) -> Any:
        """The answer's own copy, if it has one."""
        return getattr(self.lab, name, None) or getattr(builtins, name, None) or eval(name, self.given.namespace())

    def build_earlier(self, index: int) -> Any:
        self.reach[self.place[0]].update(self.reach[index])
        return self.results[index]

    def build_function(self, source: str) -> Any:
        return eval(source, self.namespace())

    def build_clock(self, unit: str) -> Callable[[], Any]:
        if unit in ("float", "int"):
            return lambda: self.time if unit == "float" else int(self.time)
        if unit == "date":
            return lambda: time_from(unit, FIRST_DATE // 86_400 + int(self.time))
        return lambda: time_from(unit, int((FIRST_DATE + self.time) * 1_000_000))

    def build_action(self, outcomes: list[Any]) -> Callable[..., Any]:
        place, turns = list(self.place), iter(range(sys.maxsize))

        def action(*arguments: Any, **named: Any) -> Any:
            if len(self.stub_calls) < 1_000:
                self.stub_calls.append([*place, self.tagger().whole([*arguments, *named.values()])])
            outcome = outcomes[next(turns) % len(outcomes)]
            if type(outcome) is dict and "error" in outcome:
                self.stub_errors.append(new_error(self.find(outcome["error"])))
                raise self.stub_errors[-1]
            self.made = []
            result = self.build(outcome)
            self.callers.update((id(it), ("stub", it)) for it in self.made)
            return result

        return action

    def namespace(self) -> dict[str, Any]:
        own = {name: getattr(self.lab, name) for name in self.given.names + self.given.steps if hasattr(self.lab, name)}
        return {**self.given.namespace(), **own}

    def tagger(self, drains: bool = False) -> Tagger:
        return Tagger(self.given.records, drains)

    def observations(self, calls: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for index, call in enumerate(calls):
            yield self.observe(index, call)

    def observe(self, index: int, call: dict[str, Any]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        arguments, watched, result = [], [], Tagger(self.given.records, True)
        # The state and the objects that this call can reach.
        held = self.reach[index] = set(self.reach.get(call.get("on"), ()))
        self.time += call.get("wait", 0) / 8
        try:
            for place, data in enumerate(call.get("arguments", ())):
                if type(data) is not list and type(data) is not dict:
                    arguments.append(data)
                    continue
                self.place, self.made = [index, place], []
                arguments.append(self.build(data))
                if call.get("reuses") == place:
                    self.reuse(arguments, place)
                if call["form"] != "state" and self.made:
                    self.callers.update((id(it), ("argument", it)) for it in self.made)
                    # To tell afterwards whether it has changed. Bytes are quicker, where they can be had.
                    watched.append((place, snapshot(arguments[place]) or self.tagger().whole(arguments[place])))
            seen["returned"] = self.watch(self.perform, index, call, arguments, result)
        except BaseException as error:
            seen["raised"] = self.failure(error)
        for place, before in watched:
            if before != (snapshot if type(before) is bytes else self.tagger().whole)(arguments[place]):
                seen.setdefault("changed", []).append([place, self.tagger().whole(arguments[place])])
        if self.stub_calls:
            seen["stub_calls"], self.stub_calls = self.stub_calls, []
        if held & self.shared:
            seen["state"] = [[at, self.tagger().whole(self.results[at])] for at in sorted(held & self.shared)]
        shares = self.sharing(result.containers, held) if result.containers or held else None
        if shares:
            seen["shares"] = shares
        self.last_arguments = None if shares or "changed" in seen or self.last_arguments is None else arguments
        return seen

    def reuse(self, arguments: list[Any], place: int) -> None:
        new, last = arguments[place], self.last_arguments or []
        if place < len(last) and type(last[place]) is type(new) and type(new) in (list, dict):
            arguments[place] = last[place]
            if last[place] != new:
                last[place].clear()
                (last[place].extend if type(new) is list else last[place].update)(new)
            self.made.append(last[place])

    def watch(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return work(*arguments)

    def failure(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MemoryError) and error not in self.stub_errors:
            os.write(2, b"\nMemoryError: the memory limit was reached\n")
            os._exit(1)
        return raised(error)

    def perform(self, index: int, call: dict[str, Any], arguments: list[Any], tagger: Tagger) -> Any:
        form, name, keywords = call["form"], call["name"], call.get("keywords", ())
        if form == "example":
            return self.example(name)
        if form == "names":
            return __import__("samekey_names").forbidden_use(self.lab, name, arguments, self.given.steps)
        if form == "state":
            self.results[index] = arguments[0]
            self.shared.add(index)
            self.reach[index] = {index}
            return None
        count = len(arguments) - len(keywords)
        function = self.function(form, name, self.results[call["on"]] if "on" in call else None)
        value = self.results[index] = function(*arguments[:count], **dict(zip(keywords, arguments[count:])))
        if form == "new":
            self.reach[index].add(index)
            return None
        return tagger.whole(value)

    def function(self, form: str, name: str, receiver: Any) -> Any:
        owner, _, member = name.rpartition(".")
        if form in ("call", "new"):
            return getattr(getattr(self.lab, owner) if owner else self.lab, member)
        if form == "get":
            return lambda: getattr(receiver, member)
        if form == "set":
            return lambda value: setattr(receiver, member.rstrip("="), value)
        if form == "method":
            return getattr(receiver, member)
        word = member.strip("_")
        if word == "hash":
            return lambda other: len({receiver, other})
        if word in ("enter", "exit"):
            return self.block(receiver, word == "enter")
        if word == "call":
            return receiver
        if word in BUILTIN_OPERATORS:
            return lambda *others: getattr(builtins, word)(receiver, *others)
        if word + "_" in ("and_", "or_") or hasattr(_operator, word):
            return lambda *others: operator(word)(receiver, *others)
        return lambda other: operator(word[1:])(other, receiver)

    def block(self, manager: Any, enters: bool) -> Any:
        """One end of a `with` block. Such blocks are not nested on one object."""

        def enter() -> Any:
            given = manager.__enter__()
            self.entered.add(id(manager))
            return given

        def leave(name: str | None) -> bool | None:
            self.entered.remove(id(manager))
            error = new_error(self.find(name)) if name else None
            try:
                swallows = manager.__exit__(type(error) if name else None, error, None)
            except BaseException as again:
                if again is not error:
                    raise
                swallows = False
            return bool(swallows) if name else None

        if (id(manager) in self.entered) == enters:
            raise LookupError("no `with` statement makes this call")
        return enter if enters else leave

    def example(self, source: str) -> list[Any]:
        """Runs a statement as doctest would, and gives the values that it shows, not their text."""
        shown: list[Any] = []

        def note(value: Any, spell: Callable[[Any], str]) -> None:
            data = self.tagger().whole(value)
            is_object = type(data) is dict and data.get("record", "  ")[1] == "object"
            defined = {name for base in type(value).__mro__[:-1] for name in vars(base)}
            is_spelled = "__repr__" in defined and "__dataclass_fields__" not in defined
            has_text = is_spelled or (spell is str and "__str__" in defined)
            shown.append(spell(value) if is_object and has_text else data)

        def display(value: Any) -> None:
            if value is not None:
                self.examples["_"] = value
                note(value, repr)

        def show(*values: Any, **_: Any) -> None:
            for value in values:
                note(value, str)

        self.examples = self.examples or self.namespace()
        self.examples["print"], sys.displayhook = show, display
        exec(compile(source, "<example>", "single", dont_inherit=True), self.examples)
        return shown

    def sharing(self, in_result: list[object], held: set[int]) -> list[str]:
        """Who holds one and the same container. The result's containers then become the caller's."""
        ids = {id(container) for container in in_result}
        facts = {"result-" + self.callers[key][0] for key in ids & self.callers.keys()}
        if len(ids) < len(in_result):
            facts.add("result-itself")
        if held and (ids or self.callers):
            kept = reachable([self.results[index] for index in held])
            shared = (self.callers[key] for key in kept & self.callers.keys())
            origins = {origin for origin, value in shared if isinstance(value, (list, dict, set))}
            facts.update("state-" + origin for origin in origins - {"result"})
            facts.update(["result-state"] * bool(ids & kept))
        for container in in_result:
            self.callers.setdefault(id(container), ("result", container))
        return sorted(facts)


def snapshot(value: Any) -> bytes | None:
    """A quick record of a value, if it is made only of Python's own types."""
    try:
        return marshal.dumps(value, 2)
    except ValueError:
        return None


def operator(word: str) -> Any:
    return getattr(_operator, word, None) or getattr(_operator, word + "_")


def new_error(kind: Any) -> BaseException:
    try:
        error: BaseException = kind("from the stub")
    except TypeError:
        error = kind.__new__(kind)
    return error


def raised(error: BaseException) -> dict[str, Any]:
    bases = [base.__name__ for base in type(error).__mro__[1:-2]]
    return {**describe(error, "other"), "bases": bases, "is_circular": is_circular(error)}


def is_circular(error: BaseException) -> bool:
    """Whether a recursion came back to the very same values again and again, and so could never have ended."""
    counts: dict[object, int] = {}
    trace = error.__traceback__ if isinstance(error, RecursionError) else None
    while trace:
        frame, trace = trace.tb_frame, trace.tb_next
        values = tuple(frame.f_locals.values())
        # Anything else could have changed between the calls.
        if values and not frame.f_code.co_freevars and all(type(it) in (int, float, str, bool) for it in values):
            counts[frame.f_code, values] = counts.get((frame.f_code, values), 0) + 1
    return max(counts.values(), default=0) > 100


def reachable(roots: list[Any]) -> set[int]:
    """The ids of all the data that these hold."""
    found: set[int] = set()
    while roots and len(found) < MOST_NODES:
        roots = [it for it in roots if id(it) not in found and not isinstance(it, CODE)]
        found.update(map(id, roots))
        roots = gc.get_referents(*roots)
    return found
