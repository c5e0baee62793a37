"""Keeps a user's code from files, the network, other processes and the environment, and moves its clock.

The sandbox would refuse a call that deletes a file, but a test of that call would then be run outside it.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import time
from typing import Any

EVENTS = ("open", "os.", "shutil.", "socket.", "subprocess.", "tempfile.", "glob.", "sqlite3.connect", "builtins.input")
# Over a year, so that every part of a date changes.
SHIFT = 400 * 86_400 + 33_333


class Effects(BaseException):
    pass


class Guards:
    def __init__(self) -> None:
        """It must be made before the user's modules are imported."""
        self.is_on = self.has_effects = False
        self.shift = 0
        sys.addaudithook(self.hear)
        # Python tells no hook of these.
        for module, name in [(os, "stat"), (os, "lstat"), (os, "access"), (os, "getcwd"), (time, "sleep")]:
            setattr(module, name, self.guarded(getattr(module, name)))
        environment: Any = type(os.environ)
        environment.__getitem__ = lambda own, name, usual=environment.__getitem__: self.guarded(usual)(own, name)
        with contextlib.suppress(ImportError):
            sqlite3: Any = importlib.import_module("sqlite3")
            sqlite3.connect = sqlite3.dbapi2.connect = functools.partial(self.connect, sqlite3.connect)
        for name, unit in [("time", 1), ("time_ns", 10**9)]:
            setattr(time, name, self.shifted(getattr(time, name), unit))

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_on and event.startswith(EVENTS) and arguments[:1] != (":memory:",) and "/" not in event:
            frame: Any = sys._getframe()
            # An import, a warning and a traceback all read source files.
            while frame and not frame.f_globals.get("__name__", "").endswith(("importlib._bootstrap", "linecache")):
                frame = frame.f_back
            if not frame:
                self.has_effects = True
                raise Effects

    # A partial does not become a method when it is put in a class, as a built-in function does not.
    def guarded(self, function: Any) -> Any:
        def call(*arguments: Any, **named: Any) -> Any:
            self.hear("os.", ())
            return function(*arguments, **named)

        return functools.partial(call)

    def connect(self, usual: Any, database: Any, *arguments: Any, **named: Any) -> Any:
        """A database may be opened as a module is imported, and written to later."""
        connection = usual(database, *arguments, **named)
        if database != ":memory:":
            connection.set_trace_callback(lambda _: setattr(self, "has_effects", self.has_effects or self.is_on))
        return connection

    def shifted(self, function: Any, unit: int) -> Any:
        return functools.partial(lambda: function() + self.shift * unit)
