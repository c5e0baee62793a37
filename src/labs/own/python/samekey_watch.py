"""Runs an author's own code, and watches which lines it runs, what it prints and why it raises."""

from __future__ import annotations

import ast
import builtins
import contextlib
import dis
import io
import re
import signal
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from samekey_calls import Given, Script, raised
from samekey_floats import Floats
from samekey_source import FILE, Mistake, is_docstring
from samekey_values import TOO_LARGE, Tagger

# Of processor time, for loading a file or running its examples.
MOST_SECONDS = 3
# A call is given up after so many lines. A count, unlike a time, is the same on every machine.
LEAST_BUDGET = 20_000
# A sentence with one of these does not ask for the error that it names.
WAIVES = re.compile(r"(?i)\b(need not|no need|worry|never|ignore|(do not|don.t|without) (have|need|rais|handl)\w*)\b")


class Endless(BaseException):
    pass


def is_authors(file: str) -> bool:
    return file == FILE or file.startswith("mutations/") or file == "contract.py"


def place(error: BaseException) -> str:
    """The last of the author's own lines that it left."""
    found, trace = "", error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        found, trace = f"{file}:{trace.tb_lineno}" if is_authors(file) else found, trace.tb_next
    return (
        f"{error.filename}:{error.lineno}" if isinstance(error, SyntaxError) and error.lineno and not found else found
    )


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Where there is no such timer, samekey ends the process a little later, and cannot name the line."""

    def stop(*_: object) -> None:
        raise Endless

    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS, 0.01)
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)


@contextlib.contextmanager
def running(file: str, doing: str) -> Iterator[None]:
    """Turns whatever goes wrong in the author's code into a mistake. `doing` completes "as it ..."."""
    try:
        with time_limit():
            yield
    except Mistake:
        raise
    except Endless as error:
        raise Mistake(
            f"{place(error) or file}: this was still running after {MOST_SECONDS} seconds, as {doing}. "
            "Look for a loop that never ends."
        ) from None
    except BaseException as error:
        advice = "Correct it."
        if isinstance(error, ImportError):
            advice = "A lab may import only what is installed, and none of its own files."
        if isinstance(error, (EOFError, SystemExit)):
            advice = 'Code that asks for input or exits belongs under `if __name__ == "__main__":`.'
        message = getattr(error, "msg", None) or error
        raise Mistake(f"{place(error) or file}: {type(error).__name__}: {message}, as {doing}. {advice}") from None


def watched_zip(*sequences: Any, **options: Any) -> Any:
    lengths = {len(it) for it in sequences if isinstance(it, (list, tuple))}
    if len(lengths) > 1 and not options and Tracer.current:
        Tracer.current.ragged.append((sys._getframe(1).f_lineno, sequences))
    return zip(*sequences, **options)


def load(files: Sequence[tuple[str, str | ast.Module]], names: dict[str, Any] | None = None) -> types.ModuleType:
    """Runs these files in turn, in one new module."""
    module = types.ModuleType("lab")
    vars(module).update(names or {"__builtins__": {**vars(builtins), "zip": watched_zip}})
    if names is None:
        sys.modules["lab"] = sys.modules["reference"] = module
    for file, text in files:
        with running(file, "the file was loaded"):
            exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    return module


class Output(io.TextIOBase):
    """Takes the place of standard output, and notes the first line of the reference that prints."""

    line: int | None = None

    def write(self, text: str) -> int:
        frame: Any = sys._getframe()
        while frame and not is_authors(frame.f_code.co_filename):
            frame = frame.f_back
        if frame and frame.f_code.co_filename == FILE:
            self.line = self.line or frame.f_lineno
        return len(text)


class Tracer:
    current: Tracer | None = None

    def __init__(self, budget: int) -> None:
        self.budget, self.left = budget, budget
        self.lines: set[int] = set()
        self.failed_assert: int | None = None
        self.asserts: set[int] = set()
        self.bare_raises: set[int] = set()
        # The words of the reference's docstrings, and the names of its public classes.
        self.told: set[str] = set()
        self.raised_again: list[BaseException | None] = []
        # Each line at which `zip` has dropped items, with what it was given.
        self.ragged: list[tuple[int, tuple[Any, ...]]] = []
        self.meant_ragged: set[int] = set()

    def read(self, text: str) -> None:
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                self.told.add(node.name)
            if is_docstring(node):
                self.told.update(re.findall(r"\w+", ast.unparse(node).replace("\\n", " ")))
            if isinstance(node, ast.Assert):
                self.asserts.update(range(node.lineno, (node.end_lineno or 0) + 1))
            if isinstance(node, ast.Raise) and not node.exc:
                self.bare_raises.add(node.lineno)

    def enter(self, frame: types.FrameType, event: str, argument: Any) -> Any:
        return self.step if is_authors(frame.f_code.co_filename) else None

    def step(self, frame: types.FrameType, event: str, argument: Any) -> Any:
        line = frame.f_lineno
        if event == "line":
            self.lines.add(line)
            self.left -= 1
            if self.left < 0:
                raise Endless
            if line in self.bare_raises:
                self.raised_again.append(sys.exc_info()[1])
        elif event == "exception" and line in self.asserts and issubclass(argument[0], Exception):
            self.failed_assert = self.failed_assert or line
        return self.step

    def run(self, work: Callable[[], Any]) -> Any:
        self.left, self.failed_assert, self.raised_again, self.ragged = self.budget, None, [], []
        Tracer.current = self
        sys.settrace(self.enter)
        try:
            return work()
        finally:
            sys.settrace(None)


class WatchedScript(Script):
    """Adds to an observation why the call cannot be judged, if it cannot."""

    def __init__(self, lab: Any, given: Given, tracer: Tracer, floats: Floats, rounding: int) -> None:
        super().__init__(lab, given)
        self.tracer, self.floats, self.rounding, self.has_rounded = tracer, floats, rounding, False
        self.doubt: list[str] | None = None
        self.is_example = False
        self.given_ids: set[int] = set()
        # So that no id is used again.
        self.kept: list[Any] = []
        for value in vars(lab).values():
            if hasattr(value, "cache_clear") and not isinstance(value, type):
                value.cache_clear()

    def watch(self, work: Callable[..., Any], *arguments: Any) -> Any:
        self.floats.begin(self.rounding)
        try:
            return self.tracer.run(lambda: work(*arguments))
        finally:
            self.has_rounded |= self.floats.end()

    def observe(self, index: int, call: dict[str, Any]) -> dict[str, Any]:
        self.doubt, self.is_example, self.tracer.failed_assert = None, call["form"] == "example", None
        seen = super().observe(index, call)
        if self.tracer.failed_assert:
            self.doubt = ["outside", f"{FILE}:{self.tracer.failed_assert}"]
        elif self.tracer.ragged and "raised" not in seen and (line := self.drops_arguments()):
            self.doubt = ["ragged", f"{FILE}:{line}"]
        elif seen.get("returned") is TOO_LARGE:
            self.doubt = ["large", ""]
        return {**seen, "doubt": self.doubt} if self.doubt else seen

    def drops_arguments(self) -> int | None:
        """The line at which `zip` cut short what the caller gave. `zip(values, values[1:])` is another matter."""
        for line, sequences in self.tracer.ragged:
            if line not in self.tracer.meant_ragged and {id(it) for it in sequences} <= self.given_ids:
                return line
        return None

    def perform(self, index: int, call: dict[str, Any], arguments: list[Any], tagger: Tagger) -> Any:
        rows = [row for it in arguments if type(it) in (list, tuple) for row in it]
        self.given_ids.update(map(id, arguments + rows))
        self.kept.append(arguments)
        return super().perform(index, call, arguments, tagger)

    def failure(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, (Endless, RecursionError, MemoryError)):
            self.doubt = ["endless", place(error)]
        elif not (self.is_example or error in self.stub_errors or self.is_on_purpose(error)):
            # An error that is on none of the reference's lines comes from a script that makes no sense.
            self.doubt = ["accident" if place(error) else "senseless", place(error)]
        seen = raised(error)
        # An answer can raise only a class that its writer has been told of.
        known = [name for name in [seen["name"], *seen["bases"]] if hasattr(builtins, name) or name in self.tracer.told]
        name = known[0] if known and not self.doubt else seen["name"]
        return {**seen, "name": name, "message": "", "at": None}

    def is_on_purpose(self, error: BaseException) -> bool:
        """Whether a `raise` of the author's own has run, or the docstring of what was called names the error."""
        traces = [error.__traceback__]
        while traces[-1] and traces[-1].tb_next:
            traces.append(traces[-1].tb_next)
        codes, trace = [it.tb_frame.f_code for it in traces if it], traces[-1]
        assert trace
        code, called = codes[-1], next((it for it in codes if is_authors(it.co_filename)), None)
        sentences = re.split(r"\.\s", str(called.co_consts[:1] if called else "").replace("\\n", " "))
        if any(re.search(rf"\b{type(error).__name__}\b", it) and not WAIVES.search(it) for it in sentences):
            return True
        is_raise = dis.opname[code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"
        return (is_raise and is_authors(code.co_filename)) or error in self.tracer.raised_again
