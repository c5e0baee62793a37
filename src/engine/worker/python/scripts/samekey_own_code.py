"""What a student's tests take from the student's own files: all but the lab's functions, which are the variant's."""

from __future__ import annotations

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
        source = pathlib.Path(path + ".own" if os.path.exists(path + ".own") else path).read_bytes()
        errors: dict[str, BaseException] = {}
        sleep, time.sleep = time.sleep, lambda _: None
        for code, name in parts(source, path):
            for statement in statements(code, name):
                try:
                    if isinstance(statement.code, Exception):
                        raise statement.code
                    if statement.place(name, confined.folder) not in self.skipped and prepares(statement, names):
                        exec(statement.code, names)
                except (Exception, SystemExit) as error:
                    errors[statement.place(name, confined.folder)] = error
                names.update((step, own) for step, own in steps.items() if not self.calls_the_lab(names.get(step)))
                # A variant raises a plain ValueError where the answer raises its own kind.
                if self.answer and os.path.samefile(path, self.answer):
                    names.update([(key, ValueError) for key, own in names.items() if is_own_error(own, names)])
            if isinstance(code, str) and (written := re.match(r"\s*%%(?:write)?file +(\w+)\.py", code)):
                vars(sys.modules.setdefault(written[1], types.ModuleType(written[1]))).update(names)
        time.sleep = sleep
        return errors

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


def prepares(statement: Statement, names: dict[str, Any]) -> bool:
    """A bare call only prints, or runs the tests, unless it is one such as `CASES.append(…)`."""
    assert isinstance(statement.code, types.CodeType)
    first = next(iter(statement.code.co_names), "")
    return not statement.is_expression or isinstance(names.get(first), (list, dict, set))


def is_own_error(value: object, names: dict[str, Any]) -> bool:
    return isinstance(value, type) and issubclass(value, ValueError) and value.__module__ == names["__name__"]
