"""Loads a student's file or notebook a statement at a time, so that one failure spares the rest."""

from __future__ import annotations

import json
import os
import sys
import time
import types
from importlib.machinery import FileFinder, SourceFileLoader

import confined
from confined import describe, link_files
from samekey_statements import Statement, parts, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MODULE = "submission"
IS_COROUTINE, TAKES_ANY_NUMBER, TAKES_ANY_KEYWORD = 0x80, 0x04, 0x08
# A statement that takes more processor time is run once in a process, and later loads reuse what it assigned.
SLOW_SECONDS = 0.5


class Answer:
    """It can be loaded afresh any number of times. A statement that fails is left out, in its other modules too.

    Each statement is announced on the first load, so that the parent can list one that hangs or crashes in `skipped`.
    """

    def __init__(self, root: str, file: str, skipped: list[str], send: Callable[[object], None]) -> None:
        confined.folder, self.path = root, os.path.normpath(os.path.join(root, file))
        self.notes: list[str] = []
        # The first error that was passed over.
        self.error: BaseException | None = None
        # Last, so that a file named json.py or copy.py does not hide the real one.
        # An import may start from any folder above the answer, such as the top of a zipped project.
        folders = file.split("/")[:-1]
        sys.path += [os.path.join(root, *folders[:depth]) for depth in range(len(folders), -1, -1)]
        link_files(os.path.dirname(self.path))
        sys.argv = [self.path]
        self.skipped, self.send = skipped, send
        self.parsed: dict[str, list[Statement]] = {}
        self.slow: dict[Statement, dict[str, Any]] = {}
        self.is_first = self.is_loading = True
        # Each takes the place of the answer's own as soon as that is defined, so that subclasses derive from it.
        self.classes: dict[str, type] = {}
        answer, sleep = self, time.sleep

        class Loader(SourceFileLoader):
            def exec_module(self, module: types.ModuleType) -> None:
                answer.run(self.get_data(self.path), self.path, module)

        def find_own(path: str) -> FileFinder:
            if not path.startswith(root):
                raise ImportError
            return FileFinder(path, (Loader, [".py"]))

        sys.path_hooks.insert(0, find_own)
        # The answer is loaded many times, and each would wait again.
        time.sleep = lambda seconds: None if self.is_loading else sleep(seconds)

    def load(self) -> types.ModuleType:
        for name in own_modules():
            del sys.modules[name]
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        module.__file__, module.__package__, module.__path__ = self.path, MODULE, [os.path.dirname(self.path)]
        if self.path.lower().endswith(".ipynb"):
            vars(module)["display"] = lambda *_, **__: None
        self.notes, self.is_loading = [], True
        try:
            with open(self.path, "rb") as file:
                for source, name in parts(file.read(), self.path):
                    self.run(source, name, module)
        finally:
            self.is_first = self.is_loading = False
        return module

    def run(self, source: bytes | str, name: str, module: types.ModuleType) -> None:
        if name not in self.parsed:
            self.parsed[name] = statements(source, name)
        for statement in self.parsed[name]:
            at = statement.place(name, confined.folder)
            if isinstance(statement.code, Exception):
                self.note(statement.code, f"{at} is not valid Python, so that part of the file was left out")
            elif at not in self.skipped:
                if self.is_first:
                    self.send({"loading": {"at": at, "defines": statement.defines}})
                self.execute(statement, at, vars(module))
                vars(module).update((key, value) for key, value in self.classes.items() if key in vars(module))

    def execute(self, statement: Statement, at: str, names: dict[str, Any]) -> None:
        assert isinstance(statement.code, types.CodeType)
        if statement in self.slow:
            names.update(self.slow[statement])
            return
        before, started = dict(names), time.process_time()
        try:
            result = eval(statement.code, names)
            if statement.code.co_flags & IS_COROUTINE:
                __import__("asyncio").run(result)
        except MemoryError:
            # What it filled would stay full.
            os.write(2, b"\nthe memory limit was reached\n")
            os._exit(1)
        except BaseException as error:
            self.note(error, f"{at} raised an error, and grading went on without it")
        changed = {name: value for name, value in names.items() if before.get(name, before) is not value}
        # A function that is kept would go on using the names of the load that made it.
        if time.process_time() - started > SLOW_SECONDS and not any(map(holds_code, changed.values())):
            self.slow[statement] = changed

    def note(self, error: BaseException, what: str) -> None:
        raised = describe(error, "other")
        self.error = self.error or error
        self.notes.append(f"{what}: {raised['name']}: {raised['message']}".rstrip(": "))


def stand_in(name: str, place: str) -> None:
    """Makes `import name` give the answer. `place` is its folder, file and skipped statements, as JSON in hex."""
    root, file, skipped = json.loads(bytes.fromhex(place))
    sys.modules[name] = sys.modules["_variant"] = Answer(root, file, skipped, lambda _: None).load()


def holds_code(value: object) -> bool:
    return callable(value) or isinstance(value, types.ModuleType)


# The names of the modules that are not the student's. An answer may be loaded thousands of times.
foreign: set[str] = set()


def own_modules() -> dict[str, types.ModuleType]:
    def is_own(module: object) -> bool:
        return str(getattr(module, "__dict__", {}).get("__file__")).startswith(confined.folder)

    others = {name: sys.modules[name] for name in sys.modules.keys() - foreign}
    foreign.update(name for name, module in others.items() if not is_own(module))
    return {name: others[name] for name in sorted(others.keys() - foreign)}


def replace(module: types.ModuleType, name: str, correct: Any) -> None:
    """Puts `correct` in the place of the answer's function, under every name that the student's code has for it."""
    own = getattr(module, name, None)

    def called_alike(*arguments: Any, **named: Any) -> Any:
        # The student's calls use the student's names for the parameters.
        if named and callable(own):
            bound = __import__("inspect").signature(own).bind(*arguments, **named)
            taken = [key for key in bound.kwargs if key in keywords or code.co_flags & TAKES_ANY_KEYWORD]
            arguments, named = bound.args, {key: bound.kwargs[key] for key in taken}
        return correct(*(arguments if code.co_flags & TAKES_ANY_NUMBER else arguments[: code.co_argcount]), **named)

    if isinstance(correct, type):
        setattr(module, name, correct)
        return
    code = getattr(correct, "__wrapped__", correct).__code__
    keywords = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    setattr(module, name, called_alike)
    function = getattr(own, "__func__", own)
    if getattr(function, "__module__", None) not in own_modules():
        return
    for home in own_modules().values():
        classes = [value for value in vars(home).values() if isinstance(value, type)]
        for holder in [home, *(value for value in classes if value.__module__ == home.__name__)]:
            for alias, value in list(vars(holder).items()):
                if value is function or (isinstance(value, (staticmethod, classmethod)) and value.__func__ is function):
                    setattr(holder, alias, called_alike if holder is home else staticmethod(called_alike))
