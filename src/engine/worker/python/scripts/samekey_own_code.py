"""What a student's tests take from the student's own files: all but the lab's functions, which are the variant's."""

from __future__ import annotations

import ast
import inspect
import json
import os
import pathlib
import re
import sys
import time
import types

import confined
from samekey_statements import Statement, parts, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class OwnCode:
    def __init__(self, module: str, functions: list[str], answer: str) -> None:
        """`module` and `functions` are the lab's. `answer` is the path of the student's, or else empty."""
        self.module, self.functions, self.answer = module, functions, answer
        # The statements that hang or crash.
        self.skipped = json.loads(os.environ["SAMEKEY_SKIP"])

    def define(self, path: str, names: dict[str, Any]) -> dict[str, BaseException]:
        """Runs a student's file, with the variant's functions for the lab's. Gives each error by its place."""
        steps = {name: value for name, value in vars(sys.modules["_variant"]).items() if name in self.functions}
        names.update(steps)
        is_answer = self.answer and os.path.samefile(path, self.answer)
        errors: dict[str, BaseException] = {}
        sleep, time.sleep = time.sleep, lambda _: None
        for code, name in own_parts(path):
            for statement in statements(code, name):
                place = statement.place(name, confined.folder)
                try:
                    if place not in self.skipped:
                        self.run(statement, names)
                except (Exception, SystemExit) as error:
                    errors[place] = error
                names.update((step, own) for step, own in steps.items() if not self.calls_the_lab(names.get(step)))
                # A variant raises a plain ValueError where the answer raises its own kind.
                if is_answer:
                    names.update([(key, ValueError) for key, own in names.items() if is_own_error(own, names)])
            written = re.match(r"\s*%%(?:write)?file +(\w+)\.py", code) if isinstance(code, str) else None
            if written and written[1] not in sys.modules:
                vars(sys.modules.setdefault(written[1], types.ModuleType(written[1]))).update(names)
        time.sleep = sleep
        return errors

    def run(self, statement: Statement, names: dict[str, Any]) -> None:
        if isinstance(statement.code, Exception):
            raise statement.code
        nodes = [] if statement.defines or not statement.node else list(outside_functions(statement.node))
        targets = [part for node in nodes if isinstance(node, ast.For) for part in ast.walk(node.target)]
        variables = {target.id for target in targets if isinstance(target, ast.Name)}
        # A loop's variable must not take the place of a value that a test reads.
        before = {name: names[name] for name in variables & names.keys()}
        if statement.defines or (any(map(prepares, nodes)) and not self.is_demo(nodes, variables, names)):
            try:
                exec(statement.code, names)
            finally:
                names.update(before)

    def is_demo(self, nodes: list[ast.AST], variables: set[str], names: dict[str, Any]) -> bool:
        """Whether it calls the lab's functions or the tests. That can take long, or spoil what the tests need."""
        calls = [node.func for node in nodes if isinstance(node, ast.Call)]
        called = {getattr(function, "id", None) or getattr(function, "attr", "") for function in calls}
        tests = {name for name in called if name.startswith("test") and name in names}
        return not called.isdisjoint([*self.functions, *variables, *tests, "main", "run", "input"])

    def calls_the_lab(self, function: object) -> bool:
        """Such a function is a helper of the tests, even if it has a step's name."""
        return inspect.isfunction(function) and self.module in function.__code__.co_names

    def lend(self, names: dict[str, Any], path: str) -> None:
        """A name that the variant lacks, such as a constant or a helper, comes from the student's own answer.

        That is loaded only if a test asks for such a name, or imports `*`.
        """
        own: dict[str, Any] = {}

        def find(name: str) -> Any:
            if not own and (name == "__all__" or not name.startswith("__")):
                own["__name__"] = "submission"
                self.define(path, own)
            if name == "__all__":
                return [public for public in {**own, **names} if not public.startswith(("_", "test", "Test"))]
            if name not in own or name.startswith("__"):
                raise AttributeError(f"module {names['__name__']!r} has no attribute {name!r}")
            return own[name]

        names["__getattr__"] = find


def own_parts(path: str) -> Iterator[tuple[bytes | str, str]]:
    """The student's own source lies beside a file that stands in for it."""
    return parts(pathlib.Path(path + ".own" if os.path.exists(path + ".own") else path).read_bytes(), path)


def has_lost_tests(path: str, names: dict[str, Any]) -> bool:
    """Whether a test function or a class that is written in the file is not among its `names`."""
    texts = (code if isinstance(code, str) else code.decode(errors="replace") for code, _ in own_parts(path))
    return any(name not in names for text in texts for name in re.findall(r"(?m)^(?:def (?=test)|class )(\w+)", text))


def outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from outside_functions(child)


def prepares(node: ast.AST) -> bool:
    """Whether it binds a name, or fills a container."""
    binds = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AugAssign, ast.AnnAssign)
    fills = ("append", "add", "extend", "insert", "update", "setdefault")
    return isinstance(node, binds) or (isinstance(node, ast.Attribute) and node.attr in fills)


def is_own_error(value: object, names: dict[str, Any]) -> bool:
    return isinstance(value, type) and issubclass(value, ValueError) and value.__module__ == names["__name__"]
