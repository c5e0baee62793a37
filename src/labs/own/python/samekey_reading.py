"""Reads a lab's folder into the description that `reading.rs` has."""

from __future__ import annotations

import ast
import contextlib
import doctest
import functools
import inspect
import random
import re
import sys
from typing import Any

from samekey_constants import constants
from samekey_examples import Checker, Recorder, docstrings, line_of, private_name
from samekey_mutants import mutants
from samekey_signatures import Member, members, signatures
from samekey_source import FILE, Mistake, Source, assigned_into, binds
from samekey_starter import Starter
from samekey_types import Types
from samekey_values import Tagger
from samekey_watch import LEAST_BUDGET, Output, Tracer, load, running

CONTRACT = "contract.py"
MOST_STEPS = 50
DRAWS = 400
SPEAKS_OF_LENGTHS = re.compile(r"(?i)\b(shorte\w+|longe\w+|truncat\w+|extra|lengths?|prefix)\b|len\(\w+\) [!=<>]+ len")


class Reading:
    def __init__(self, files: dict[str, str], output: Output) -> None:
        self.files, self.output = files, output
        self.source = self.fresh_copy()
        if not 0 < len(self.source.steps) <= MOST_STEPS:
            raise Mistake(
                f"{FILE}:1: a lab has 1 to {MOST_STEPS} steps, and this has {len(self.source.steps)}. "
                "A step is a function or class whose name does not begin with `_`."
            )
        self.source.check_public_names()
        self.types = Types(self.source)
        self.members = {it.name: it for step in self.source.steps for it in members(self.source, step)}
        self.contract = vars(load([(CONTRACT, files.get(CONTRACT, ""))], self.source.names))
        self.tests = list(docstrings(self.source))
        self.ragged: set[int] = set()
        for step, node in self.source.definitions.items():
            if SPEAKS_OF_LENGTHS.search(ast.unparse(node)):
                self.ragged.update(
                    it for own in self.source.needed_by([step]) for it in range(own.lineno, (own.end_lineno or 0) + 1)
                )
        self.problems: list[str] = []
        self.notes: list[str] = []

    def fresh_copy(self) -> Source:
        return Source(self.files[FILE], vars(load([(FILE, self.files[FILE])])))

    def whole(self) -> dict[str, Any]:
        source = self.source
        budget, loaded = self.check_examples()
        recorder = Recorder(self.fresh_copy(), self.types, self.members)
        with running(FILE, "its examples were run"):
            scripts = [recorder.script(test) for _, test in self.tests]
        self.add_attributes()
        accepts = self.read_contract()
        mutations = [self.mutation(file) for file in self.files if file.startswith("mutations/")]
        words = {word for _, test in self.tests for it in test.examples for word in re.findall(r"\w+", it.source)}
        starter, all_signatures = Starter(source, words), []
        for member in self.members.values():
            own = signatures(self.types, member)
            all_signatures += [{**it, "has_accept": it["name"] in accepts} for it in own]
        return {
            "interface": {
                "steps": [self.outline(step) for step in source.steps],
                "signatures": all_signatures,
                "types": self.types.named,
                "given": {
                    "steps": source.steps,
                    "names": source.given,
                    "records": self.types.records,
                    "source": starter.given(),
                },
            },
            "introduction": ast.get_docstring(source.tree) or "",
            "stubs": starter.stubs(),
            "steps": [self.step(step, scripts, accepts, mutations) for step in source.steps],
            "statements": [ast.unparse(node) for node in source.statements],
            "mutations": mutations,
            "automatic": self.automatic(),
            "to_reach": [span for span in source.to_reach() if not loaded & set(range(span[0], span[1] + 1))],
            "settings": {
                "budget": budget,
                "accepts": accepts,
                "ragged": sorted(self.ragged),
            },
            "prints_at": self.output.line,
            "problems": self.problems,
            "notes": self.notes,
        }

    def check_examples(self) -> tuple[int, set[int]]:
        """Gives the budget of lines for a call, and the lines that loading and the examples run."""
        checker, tracer, most = Checker(), Tracer(sys.maxsize), 0
        names = tracer.run(lambda: vars(load([(FILE, self.source.text)])))
        loaded = set(tracer.lines)
        for _, test in self.tests:
            test.globs = dict(names)
            with running(f"{FILE}:{test.lineno}", "an example was run"):
                checker.run(test, out=lambda _: None)
            for index, example in enumerate(test.examples if not checker.problems else []):
                if name := private_name(self.source, example):
                    self.notes.append(
                        f"{FILE}:{line_of(test, example)}: this example uses `{name}`, which an answer need not have, "
                        "so answers are not tried on it or on those after it."
                    )
                    del test.examples[index:]
                    break
            most = max(most, lines_run(test, dict(names), loaded, self.ragged))
        self.problems += checker.problems
        return max(LEAST_BUDGET, 4 * most), loaded

    def add_attributes(self) -> None:
        """An attribute that an example reads is one that the author asks for."""
        for step, test in self.tests:
            node = self.source.definitions.get(step or "")
            if not isinstance(node, ast.ClassDef):
                continue
            inner = [it for it in ast.walk(node) if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store)]
            own = {it.attr for it in inner} | {name for it in node.body for name in binds(it)}
            text = "".join(it.source for it in test.examples)
            for name in sorted(own & set(re.findall(r"\.([^\W\d_]\w*)", text))):
                key = f"{node.name}.{name}"
                self.members.setdefault(key, Member(node.name, key, "get", None, node.lineno))
                fields = self.types.records[node.name][1]
                fields += [name] * (self.members[key].function is None and name not in fields)

    def read_contract(self) -> dict[str, str]:
        """Takes the draws. Gives the name of the `accept_` function for each call that has one."""
        accepts = {}
        for key, function in self.contract.items():
            kind, _, name = key.partition("_")
            if kind not in ("draw", "accept") or not inspect.isfunction(function) or key in self.source.names:
                continue
            where = f"{CONTRACT}:{function.__code__.co_firstlineno}"
            fitting = [it for own, it in self.members.items() if name in (own.replace(".", "_"), own.split(".")[-1])]
            if not fitting:
                steps = ", ".join(self.source.steps)
                raise Mistake(f"{where}: `{key}` is for `{name}`, which the lab lacks. Its steps are {steps}.")
            for member in fitting:
                count = 1 if kind == "draw" else 1 + len([it for it in member.parameters() if it.default is it.empty])
                try:
                    inspect.signature(function).bind_partial(*[None] * (count - keywords(member) * (kind != "draw")))
                except TypeError:
                    wanted = ["random"] if kind == "draw" else ["got", *(it.name for it in member.parameters())]
                    raise Mistake(f"{where}: write it as `def {key}({', '.join(wanted)}):`.") from None
                if kind == "accept":
                    accepts[member.name] = key
                else:
                    self.draw(member, function, where)
        return accepts

    def draw(self, member: Member, function: Any, where: str) -> None:
        chance = random.Random(0)
        with running(where, "arguments were drawn"):
            for _ in range(DRAWS):
                row = function(chance)
                try:
                    inspect.Signature(member.parameters()).bind_partial(*row[: len(row) - keywords(member)])
                    is_whole = len(row) >= len([it for it in member.parameters() if it.default is it.empty]) - 1
                except TypeError:
                    is_whole = False
                if type(row) is not tuple or not is_whole:
                    names = ", ".join(it.name for it in member.parameters())
                    raise Mistake(f"{where}: it must return a tuple of arguments, as in `return ({names},)`.")
                member.drawn.append([Tagger(self.types.records).whole(it) for it in row])

    def mutation(self, file: str) -> dict[str, Any]:
        names = vars(load([(FILE, self.source.text), (file, self.files[file])]))
        for step in self.source.steps:
            constructors = [getattr(it[step], "__init__", None) is object.__init__ for it in (names, self.source.names)]
            if constructors == [True, False]:
                raise Mistake(
                    f"{file}:1: its {step} has no constructor. To change a method, write `class {step}({step}):`."
                )
        tree = ast.parse(self.files[file])
        own = [node for node in tree.body if not isinstance(node, (ast.Import, ast.ImportFrom))]
        changed = {name for node in own for name in binds(node) or assigned_into(node)}
        steps = [step for step in self.source.in_order_of_use() if changed & self.source.reaches(step)]
        if not steps:
            raise Mistake(
                f"{file}:1: it redefines no step. Define one of {', '.join(self.source.steps)} in it, or delete it."
            )
        hint = ast.get_docstring(tree) or ""
        return {
            "file": file,
            "hint": "" if hint == ast.get_docstring(self.source.tree) else " ".join(hint.split()),
            "steps": self.numbers(steps),
        }

    def numbers(self, steps: list[str]) -> list[int]:
        return [self.source.steps.index(step) + 1 for step in steps]

    def outline(self, step: str) -> dict[str, Any]:
        order = self.source.in_order_of_use()
        # A helper's correct code is put beside the answer, so it must not hold this step's.
        helpers = [other for other in order[: order.index(step)] if step not in self.source.reaches(other)]
        text = ast.get_docstring(self.source.definitions[step]) or ""
        return {
            "name": step,
            "promise": " ".join(text.split(">>>")[0].split()),
            "has_examples": any(owner == step and test.examples for owner, test in self.tests),
            "helpers": self.numbers(helpers),
            "uses_helpers": not self.source.reaches(step).isdisjoint(helpers),
        }

    def step(self, step: str, scripts: list[Any], accepts: dict[str, str], mutations: list[Any]) -> dict[str, Any]:
        source, node = self.source, self.source.definitions[step]
        own = [(test, script) for (owner, test), script in zip(self.tests, scripts) if owner == step]
        files = [it["file"] for it in mutations if self.numbers([step])[0] in it["steps"]]
        others = [inner for file in files for inner in ast.parse(self.files[file]).body]
        needed = source.needed_by([step])
        return {
            "lines": (node.lineno, node.end_lineno),
            # Where several results are right, an example shows only one, so its calls are judged instead.
            "examples": [
                [it.source for it in test.examples]
                for test, script in own
                if test.examples and not any(call["name"] in accepts for call in script)
            ],
            "conditions": source.conditions(step),
            "example_calls": [script for _, script in own],
            "constants": constants(source, needed + others),
            "needs": [source.statements.index(it) for it in needed],
        }

    def automatic(self) -> list[dict[str, Any]]:
        source, found = self.source, []
        needed = {step: source.needed_by([step]) for step in source.in_order_of_use()}
        for node in source.statements:
            steps = [name for name in binds(node) if name in needed]
            steps = steps or [step for step, nodes in needed.items() if node in nodes]
            is_type = any(is_a_type(source.names.get(name)) for name in binds(node) if name not in source.steps)
            if steps and not (is_type and binds(node)[0] not in source.definitions or is_given_class(source, node)):
                found += [{**it, "steps": self.numbers(steps)} for it in mutants(source.text, node)]
        return found


def keywords(member: Member) -> int:
    return len([it for it in member.parameters() if it.kind == it.KEYWORD_ONLY and it.default is it.empty])


def is_a_type(value: Any) -> bool:
    return isinstance(value, type) or type(value).__module__ in ("typing", "types", "collections.abc")


def is_given_class(source: Source, node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and node.name in source.given


def lines_run(test: doctest.DocTest, names: dict[str, Any], reached: set[int], ragged: set[int]) -> int:
    """The most that any one of its examples runs. They join `reached`, and `ragged` if `zip` drops items."""
    tracer, most = Tracer(2_000_000), 0
    for example in test.examples:
        with contextlib.suppress(BaseException):
            tracer.run(functools.partial(exec, example.source, names))
        most = max(most, tracer.budget - tracer.left)
        ragged.update(line for line, _ in tracer.ragged)
    reached.update(tracer.lines)
    return most
