"""Runs a user's own tests: once to see what each reaches, and then on each mutant. `suite.rs` is the other end.

Each run is a fork. Most are of a process that has collected the tests already. A mutant whose change takes
effect as its module is imported needs a fresh one, which has loaded only the test runner.
"""

from __future__ import annotations

import contextlib
import doctest
import importlib
import json
import mmap
import os
import signal
import sys
import time
import tokenize
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import confined
from samekey_inner import InnerCalls
from samekey_outline import Outline
from samekey_project import NeedsReload, Project
from samekey_runners import Collector, Tests

# A run's exit status, if it is one of these. Any other is a failure.
MISSED, UNVIABLE, NEEDS_RELOAD = 70, 71, 72
STATUSES = {MISSED: "missed", UNVIABLE: "unviable", NEEDS_RELOAD: "needs_reload"}
STATUSES.update({-signal.SIGPROF: "timeout", -signal.SIGALRM: "timeout"})
# A mutant's tests get this many times as long as they took at first, and this much more.
SLOWER, SPARE_SECONDS = 5, 0.25

requests, send = confined.take_streams()
settings = json.loads(requests.readline())
project, layout = Project(settings["layout"]), settings["layout"]
confined.folder = project.root
# It is shared with each fork.
begun = mmap.mmap(-1, 4)


class Coverage:
    def __init__(self, recorder: InnerCalls | None = None) -> None:
        self.recorder = recorder
        self.lines: set[int] = set()
        # Those that a fixture ran on behalf of later tests too.
        self.shared: set[int] = set()
        self.shared_set_up: FrameType | None = None

    def __enter__(self) -> Coverage:
        __import__("threading").settrace(self.enter)
        sys.settrace(self.enter)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_name in ("setUpClass", "setUpModule") and not self.shared_set_up:
            self.shared_set_up = frame
            return self.step
        if self.recorder and code in self.recorder.signatures:
            # A generator is entered again for each item.
            with contextlib.suppress(Exception):
                self.recorder.note(frame, event if frame.f_lineno <= code.co_firstlineno else "", None)
            return self.step
        return self.step if code.co_filename in project.offsets else None

    def step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line" and frame.f_code.co_filename in project.offsets:
            is_shared = self.shared_set_up or collector.is_sharing
            (self.shared if is_shared else self.lines).add(project.offsets[frame.f_code.co_filename] + frame.f_lineno)
        elif event == "return" and frame is self.shared_set_up:
            self.shared_set_up = None
        elif event == "return" and self.recorder:
            self.recorder.note(frame, event, argument)
        return self.step


def survey(tests: Tests, at_import: set[int]) -> NoReturn:
    """Sends the tests and the mutants, and then the outline, which takes longer."""
    project.follow_imports()
    outline, rows, shared = Outline(project), [], set()
    for name, following in zip(tests, [*list(tests)[1:], None]):
        project.clear_caches()
        with Coverage(recorder := outline.recorder()) as coverage:
            started, began, reason = time.process_time(), time.monotonic(), tests[name](following)
        times = {"seconds": time.process_time() - started, "waited": time.monotonic() - began}
        shared |= coverage.shared
        rows.append({"name": name, "failure": reason, "lines": list(coverage.lines | shared), **times})
        outline.learn(recorder)
    mutants: list[dict[str, Any]] = []
    for file in layout["mutated"]:
        try:
            mutants += project.mutants(file, at_import)
        except SyntaxError as error:
            place = f"{file}:{error.lineno}" if error.lineno else file
            send({"Err": f"{place} is not valid Python: {error.msg}"})
            os._exit(MISSED)
    texts = {file: project.texts[project.paths[file]] for file in layout["mutated"]}
    send({"Ok": {"tests": rows, "mutants": mutants, "texts": texts, "imports": project.imports()}})
    for module in [sys.modules[name] for name in project.modules.values() if name in sys.modules]:
        with contextlib.suppress(Exception):
            for example in doctest.DocTestFinder().find(module):
                with Coverage(recorder := outline.recorder()):
                    for statement in example.examples:
                        with contextlib.suppress(BaseException):
                            exec(statement.source, example.globs)
                outline.learn(recorder)
    send({"Ok": outline.whole()})
    os._exit(MISSED)


def run_tests(request: dict[str, Any], tests: Tests) -> NoReturn:
    """A test that is no longer there has failed to load."""
    signal.setitimer(signal.ITIMER_PROF, SLOWER * request["seconds"] + SPARE_SECONDS)
    for count, (name, following) in enumerate(zip(request["tests"], [*request["tests"][1:], None]), 1):
        begun[:] = count.to_bytes(len(begun), "big")
        if name not in tests or tests[name](following) is not None:
            os._exit(1)
    os._exit(MISSED)


def serve(run: Callable[[dict[str, Any]], NoReturn]) -> NoReturn:
    """Answers each request with the outcome, and how many of its tests were begun."""
    for line in requests:
        request, begun[:] = json.loads(line), bytes(len(begun))
        if not (child := os.fork()):
            # For a test that waits, and so uses no processor time.
            signal.alarm(int(request["most_seconds"]))
            try:
                run(request)
            except NeedsReload:
                os._exit(NEEDS_RELOAD)
            except SyntaxError:
                os._exit(UNVIABLE)
            except BaseException as error:
                if "tests" not in request:
                    send({"Err": f"{type(error).__name__}: {error}"})
                os._exit(1)
        outcome = STATUSES.get(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "caught")
        send({"Ok": [outcome, int.from_bytes(begun[:], "big")]})
    os._exit(0)


def serve_collected(tests: Tests) -> NoReturn:
    def run(request: dict[str, Any]) -> NoReturn:
        if "tests" not in request:
            survey(tests, at_import.lines)
        if request["edit"]:
            project.patch(request["edit"])
        run_tests(request, tests)

    sys.settrace(None)
    project.find_functions()
    serve(run)


def run_afresh(request: dict[str, Any]) -> NoReturn:
    if request["edit"]:
        project.replace_file(request["edit"])
        compile(project.mutated(request["edit"]), "", "exec", dont_inherit=True)
    if request.get("addition"):
        path = os.path.join(project.root, layout["host"])
        with tokenize.open(path) as file:
            project.replaced = {path: f"{file.read()}\n\n{request['addition']}"}
    signal.setitimer(signal.ITIMER_PROF, request["most_seconds"] / 4)
    wanted = {name.partition("::")[0] for name in request["tests"]}
    # One file may need what another has put on the path.
    files = [it for it in layout["tests"] if it in wanted or layout["edits_path"]]
    Collector(layout, lambda tests: run_tests(request, tests)).collect(files)


collector, at_import = Collector(layout, serve_collected), Coverage()

if __name__ == "__main__":
    # So that the tests find their files by the usual names, and can write beside them.
    for entry in os.scandir(project.root):
        os.symlink(entry.path, entry.name)
    if layout["needs_pytest"]:
        try:
            importlib.import_module("pytest")
        except ImportError:
            send({"Err": f"these tests need pytest; install it with `{sys.executable} -m pip install pytest`"})
            sys.exit()
    if settings["is_fresh"]:
        serve(run_afresh)
    with at_import:
        collector.collect(list(layout["tests"]))
