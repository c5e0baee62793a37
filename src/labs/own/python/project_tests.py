"""Runs a user's own tests: once to see what each reaches, and then on each mutant. `suite.rs` is the other end.

Each run is a fork. Most are of a process that has collected the tests already. A mutant whose change takes
effect as its module is imported needs a fresh one, which has loaded only the test runner.
"""

from __future__ import annotations

import contextlib
import doctest
import importlib
import json
import os
import signal
import sys
import time
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

import confined
from samekey_inner import InnerCalls
from samekey_outline import Outline
from samekey_project import NeedsReload, Project

# A run's exit status, if it is one of these. Any other is a failure.
MISSED, UNVIABLE, NEEDS_RELOAD = 70, 71, 72
STATUSES = {MISSED: "missed", UNVIABLE: "unviable", NEEDS_RELOAD: "needs_reload"}
STATUSES.update({-signal.SIGPROF: "timeout", -signal.SIGALRM: "timeout"})
# A mutant's tests get this many times as long as they took at first, and this much more.
SLOWER, SPARE_SECONDS = 5, 0.25

# Each test by its name. It gives why it failed, if it did.
Tests = dict[str, Callable[[], "str | None"]]

requests, send = confined.take_streams()
settings = json.loads(requests.readline())
project, layout = Project(settings["layout"]), settings["layout"]
confined.folder = project.root


class Coverage:
    def __init__(self, recorder: InnerCalls | None = None) -> None:
        self.recorder = recorder
        self.lines: set[int] = set()

    def __enter__(self) -> Coverage:
        __import__("threading").settrace(self.enter)
        sys.settrace(self.enter)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if self.recorder and code in self.recorder.signatures:
            # A generator is entered again for each item.
            with contextlib.suppress(Exception):
                self.recorder.note(frame, event if frame.f_lineno <= code.co_firstlineno else "", None)
            return self.step
        return self.step if code.co_filename in project.offsets else None

    def step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line" and frame.f_code.co_filename in project.offsets:
            self.lines.add(project.offsets[frame.f_code.co_filename] + frame.f_lineno)
        elif event == "return" and self.recorder:
            self.recorder.note(frame, event, argument)
        return self.step


def collect(files: list[str], then: Callable[[Tests], NoReturn]) -> NoReturn:
    """A test that does not load is one that fails."""
    paths = [os.path.join(project.root, file) for file in files]
    if not layout["needs_pytest"]:
        then({name: test for file in files for name, test in unittest_tests(file)})
    plugin = Plugin(then)
    options = ["-s", "-qq", "--tb=no", "--assert=plain", "-pno:cacheprovider", "-oaddopts=", "--log-file", os.devnull]
    places = [f"--rootdir={project.root}", f"--confcutdir={project.root}", *paths]
    config = os.path.join(project.root, layout["config"]) if layout["config"] else os.devnull
    importlib.import_module("pytest").main([*options, "-c", config, *places], plugins=[plugin])
    then({"pytest": lambda: "it could not start, as when conftest.py does not load"})


def unittest_tests(file: str) -> Iterator[tuple[str, Callable[[], str | None]]]:
    def each(suite: Any) -> Iterator[Any]:
        for test in suite:
            yield from each(test) if isinstance(test, unittest.TestSuite) else [test]

    def runner(test: Any) -> Callable[[], str | None]:
        def run() -> str | None:
            result = unittest.TestSuite([test]).run(unittest.TestResult())
            reasons = [text.strip().split("\n")[-1] for _, text in result.errors + result.failures]
            return None if result.wasSuccessful() else [*reasons, "it was expected to fail"][0]

        return run

    try:
        module = importlib.import_module(layout["tests"][file])
    except unittest.SkipTest:
        return
    except BaseException as error:
        reason = f"{type(error).__name__}: {error}"
        yield file, lambda: reason
        return
    for test in each(unittest.defaultTestLoader.loadTestsFromModule(module)):
        yield f"{file}::{'::'.join(test.id().split('.')[-2:])}", runner(test)


class Plugin:
    def __init__(self, then: Callable[[Tests], NoReturn]) -> None:
        self.then = then
        self.tests: Tests = {}
        self.counts: Counter[str] = Counter()
        self.reason: str | None = None

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        error = call.excinfo.value.__cause__ or call.excinfo.value
        self.reason = reason = f"{type(error).__name__}: {error}".split("\n")[0]
        if report.when == "collect":
            self.tests[node.nodeid] = lambda: reason

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reason = self.reason or ("it failed" if report.failed else None)

    def pytest_runtestloop(self, session: Any) -> None:
        def runner(item: Any) -> Callable[[], str | None]:
            def run() -> str | None:
                # Describing a failure is most of what a failing test costs.
                item.repr_failure = item._repr_failure_py = lambda *_, **__: ""
                self.reason = None
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
                return self.reason

            return run

        for item in session.items:
            # Parameters are numbered, since their own ids can change from one run to the next.
            base = item.nodeid.partition("[")[0]
            self.counts[base] += 1
            self.tests[f"{base}[{self.counts[base]}]" if base != item.nodeid else base] = runner(item)
        self.then(self.tests)


def survey(tests: Tests, at_import: set[int]) -> NoReturn:
    """Sends the tests and the mutants, and then the outline, which takes longer."""
    outline, rows = Outline(project), []
    for name, test in tests.items():
        with Coverage(recorder := outline.recorder()) as coverage:
            started, reason = time.process_time(), test()
        rows.append(
            {"name": name, "failure": reason, "seconds": time.process_time() - started, "lines": list(coverage.lines)}
        )
        outline.learn(recorder)
    try:
        mutants = [it for file in layout["mutated"] for it in project.mutants(file, at_import)]
    except SyntaxError as error:
        send({"Err": f"{error.filename}:{error.lineno} is not valid Python: {error.msg}"})
        os._exit(MISSED)
    texts = {file: project.texts[project.paths[file]] for file in layout["mutated"]}
    send({"Ok": {"tests": rows, "mutants": mutants, "texts": texts}})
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


def try_mutant(request: dict[str, Any], tests: Tests) -> NoReturn:
    """A test that is no longer there has failed to load."""
    limit = SLOWER * request["seconds"] + SPARE_SECONDS
    signal.setitimer(signal.ITIMER_PROF, limit)
    os._exit(MISSED if all(name in tests and tests[name]() is None for name in request["tests"]) else 1)


def serve(run: Callable[[dict[str, Any]], NoReturn]) -> NoReturn:
    for line in requests:
        request = json.loads(line)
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
                if "edit" not in request:
                    send({"Err": f"{type(error).__name__}: {error}"})
                os._exit(1)
        send({"Ok": STATUSES.get(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "caught")})
    os._exit(0)


def serve_collected(tests: Tests, coverage: Coverage) -> NoReturn:
    def run(request: dict[str, Any]) -> NoReturn:
        if "edit" not in request:
            survey(tests, coverage.lines)
        project.patch(request["edit"])
        try_mutant(request, tests)

    sys.settrace(None)
    project.find_functions()
    serve(run)


def run_afresh(request: dict[str, Any]) -> NoReturn:
    project.replace_file(request["edit"])
    compile(project.mutated(request["edit"]), "", "exec", dont_inherit=True)
    signal.setitimer(signal.ITIMER_PROF, request["most_seconds"] / 4)
    files = list(dict.fromkeys(name.partition("::")[0] for name in request["tests"]))
    collect(
        [it for it in files if it in layout["tests"]] or list(layout["tests"]), lambda tests: try_mutant(request, tests)
    )


if __name__ == "__main__":
    confined.link_files(project.root)
    if layout["needs_pytest"]:
        try:
            importlib.import_module("pytest")
        except ImportError:
            send({"Err": f"these tests need pytest; install it with `{sys.executable} -m pip install pytest`"})
            sys.exit()
    if settings["is_fresh"]:
        serve(run_afresh)
    with Coverage() as at_import:
        collect(list(layout["tests"]), lambda tests: serve_collected(tests, at_import))
