"""suite.py FOLDER MODULE FUNCTIONS ANSWER RUNNER FILE...: runs tests on one variant of the lab after another.

FUNCTIONS are the lab's, with commas between them. ANSWER is the student's own file, or else empty.

Each run is a fork that reads its variant from the pipe, closes the pipe, and only then loads the
tests. The process that forks never sees a variant. Where there is no fork, it makes one run itself.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import os
import pathlib
import re
import shutil
import sys
import types
import unittest

import confined
from confined import add_filter, describe, link_files, take_streams
from samekey_own_code import OwnCode, has_lost_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

NO_MORE_RUNS = 86
requests, send = take_streams()
folder, module_name, functions, answer, runner, *files = sys.argv[1:]
confined.folder = folder
own_code = OwnCode(module_name, functions.split(","), answer and os.path.join(folder, answer))
# Why each file, or part of one, does not load.
unloaded: dict[str, str] = {}


def explain(error: BaseException) -> str:
    raised = describe(error, "other")
    return ": ".join(part for part in (raised["at"], raised["name"], raised["message"].split("\n")[0]) if part)


def fork_for_each_run() -> None:
    """Returns in a process that is to make one run."""
    send({"ready": True})
    scratch = os.getcwd()
    while hasattr(os, "fork"):
        child = os.fork()
        if not child:
            return
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == NO_MORE_RUNS:
            os._exit(0)
        # Or a test could count the runs, and fail on those that it takes for mutants.
        for entry in os.scandir(scratch):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        send({"ended": status})


def begin_run() -> set[str]:
    """Installs the variant as the answer's module, and gives the tests that are to be left out."""
    line = requests.readline()
    requests.close()
    if not line:
        os._exit(NO_MORE_RUNS)
    request = json.loads(line)
    if request["filter"]:
        add_filter(__import__("ctypes").CDLL(None), bytes.fromhex(request["filter"]))
    lab = sys.modules[module_name] = sys.modules["_variant"] = types.ModuleType(module_name)
    lab.__file__ = os.path.join(os.path.dirname(__file__), module_name + ".py")
    exec(compile(request["source"], lab.__file__, "exec", dont_inherit=True), vars(lab))
    # An import or a file's name may start from any folder above, such as the top of a zipped project.
    above = [str(pathlib.Path(folder, parent)) for file in [*files, answer] for parent in pathlib.Path(file).parents]
    own_code.lend(vars(lab), own_code.answer or os.devnull)
    sys.path[:0] = dict.fromkeys([folder, *above])
    for place in above[: files[0].count("/") + 1]:
        link_files(place)
    # A file that ends by running its own tests has only to load.
    vars(unittest)["main"] = lambda *_, **__: None
    return set(request["except"])


def stand_in(names: dict[str, Any]) -> None:
    """Fills the module that has taken the place of a student's answer, whatever they called it."""
    names.update((name, value) for name, value in vars(sys.modules["_variant"]).items() if name[0] != "_")
    own_code.lend(names, names["__file__"])


def extract_tests(names: dict[str, Any]) -> None:
    """Fills the module `NAME.py` with the tests that are in the notebook or answer `NAME`."""
    path = names["__file__"].removesuffix(".py")
    errors = own_code.define(path, names)
    has_tests = test_functions(names) or any(isinstance(it, type) and test_names(it) for it in names.values())
    names["__extracted__"] = True
    if errors and not has_tests:
        raise [*errors.values()][-1]
    if errors and has_lost_tests(path, names):
        unloaded.update((place, explain(error)) for place, error in errors.items() if isinstance(error, SyntaxError))


def each_test(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from each_test(test) if isinstance(test, unittest.TestSuite) else [test]


def test_functions(names: dict[str, Any]) -> dict[str, Any]:
    found = {name: value for name, value in names.items() if name.startswith("test") and inspect.isfunction(value)}
    return {name: value for name, value in found.items() if "__extracted__" not in names or not is_helper(value)}


def is_helper(function: Any) -> bool:
    """Beside an answer, a function such as `test_equal(got, want)` is no test, and asks for no fixtures."""
    fixtures = {"cache", "capfd", "caplog", "capsys", "monkeypatch", "recwarn", "request", "tmp_path", "tmpdir"}
    wanted = {parameter.name for parameter in parameters(function)}
    return bool(wanted - fixtures) and not hasattr(function, "patchings") and not hasattr(function, "pytestmark")


def test_names(case: type) -> list[str]:
    return [name for name in dir(case) if name.startswith("test")]


def shown(name: str) -> str:
    """The name of a file or a test, without the ending that samekey has added to a notebook or an answer."""
    return re.sub(r"(?i)^([^:]*\.(?:py|ipynb))\.py(?=::|$)", r"\1", name)


def parameters(function: Any) -> list[inspect.Parameter]:
    """Those that a call must give."""
    own = inspect.signature(function).parameters.values()
    return [parameter for parameter in own if str(parameter)[0] != "*" and parameter.default is parameter.empty]


def runs_when_called(function: Any) -> bool:
    is_deferred = inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function)
    return not is_deferred and not parameters(function)


def needs_pytest(names: dict[str, Any]) -> bool:
    """Whether a module has tests that the standard library's runner would leave out, or would not set up."""
    tests = test_functions(names).values()
    fixtures = [
        "setup_module",
        "teardown_module",
        "setup_function",
        "teardown_function",
        "setUpModule",
        "tearDownModule",
    ]
    classes = {name: value for name, value in names.items() if isinstance(value, type)}
    run_anyway = {base for case in classes.values() if issubclass(case, unittest.TestCase) for base in case.__mro__}
    left_out = [value for name, value in classes.items() if name.startswith("Test") and value not in run_anyway]
    return (
        not all(map(runs_when_called, tests))
        or (bool(tests) and any(name in names for name in fixtures))
        or any(map(test_names, left_out))
    )


def load_tests(file: str) -> Iterator[tuple[str, unittest.TestCase]]:
    sys.modules.setdefault("suite", types.ModuleType("suite")).__path__ = [folder]
    module = types.ModuleType("suite." + file[:-3].replace("/", "."))
    module.__file__, module.__package__ = os.path.join(folder, file), module.__name__.rpartition(".")[0]
    sys.modules[module.__name__] = module
    with open(module.__file__, "rb") as source:
        exec(compile(source.read(), module.__file__, "exec", dont_inherit=True), vars(module))
    if needs_pytest(vars(module)):
        send({"needs_pytest": True})
        finish()
    for test in each_test(unittest.defaultTestLoader.loadTestsFromModule(module)):
        yield f"{shown(file)}::{type(test).__name__}::{test._testMethodName}", test
    for name, function in test_functions(vars(module)).items():
        yield f"{shown(file)}::{name}", unittest.FunctionTestCase(function)


class Result(unittest.TestResult):
    def __init__(self, names: dict[int, str]) -> None:
        super().__init__()
        self.names = names
        self.outcome: str | None = None
        self.why = ""

    def startTest(self, test: unittest.TestCase) -> None:
        self.outcome, self.why = "passed", ""

    def addError(self, test: Any, err: Any) -> None:
        self.outcome, self.why = "failed", explain(err[1])
        # A class's or module's set-up fails the tests that will now not run, and its tear-down the last that did.
        if id(test) not in self.names:
            send({"tear_down_failed" if str(test).startswith("tearDown") else "set_up_failed": self.why})

    addFailure = addExpectedFailure = addError

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.outcome, self.why = "failed", "it was expected to fail, and passed"

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.outcome != "failed":
            self.outcome, self.why = "skipped", reason

    def stopTest(self, test: unittest.TestCase) -> None:
        send({"tested": {"test": self.names[id(test)], "outcome": self.outcome, "why": self.why}})


def run_unittest() -> None:
    fork_for_each_run()
    left_out, tests = begin_run(), {}
    for file in files:
        try:
            tests.update(dict(load_tests(file)))
        except BaseException as error:
            unloaded[shown(file)] = explain(error)
    tests = {name: test for name, test in tests.items() if name not in left_out}
    send({"collected": {"tests": list(tests), "unloaded": unloaded}})
    unittest.TestSuite(tests.values()).run(Result({id(test): name for name, test in tests.items()}))


class Plugin:
    """Forks once pytest is set up, and before it has read any of the student's files."""

    def __init__(self) -> None:
        self.outcome, self.why = "passed", ""

    def pytest_collection(self, session: Any) -> None:
        fork_for_each_run()
        self.left_out = begin_run()
        session.config.args = [folder]

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if report.when == "collect":
            unloaded[shown(node.nodeid) or "conftest.py"] = explain(error.__cause__ or error)
        else:
            self.why = explain(error)

    def pytest_runtestloop(self, session: Any) -> None:
        # Parameters are numbered, since their own ids can change from one run to the next.
        counts: dict[str, int] = {}
        for item in session.items:
            base, bracket, _ = shown(item.nodeid).partition("[")
            counts[base] = counts.get(base, -1) + 1
            item.steady_name = f"{base}[{counts[base]}]" if bracket else base
        session.items = [item for item in session.items if item.steady_name not in self.left_out]
        send({"collected": {"tests": [item.steady_name for item in session.items], "unloaded": unloaded}})
        for item, following in zip(session.items, [*session.items[1:], None]):
            self.outcome, self.why = "passed", ""
            # Describing a failure is most of what a failing test costs.
            item.repr_failure = item._repr_failure_py = lambda *_, **__: ""
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            send({"tested": {"test": item.steady_name, "outcome": self.outcome, "why": self.why}})
        finish()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed and self.outcome != "failed":
            self.outcome = report.outcome


class OnlyTheTests:
    def pytest_ignore_collect(self, collection_path: pathlib.Path) -> bool:
        return not any(pathlib.Path(folder, file).is_relative_to(collection_path) for file in files)


class OnlyTheTestsBeforePytest7:
    def pytest_ignore_collect(self, path: Any) -> bool:
        return OnlyTheTests().pytest_ignore_collect(pathlib.Path(path))


def run_pytest() -> None:
    try:
        pytest = importlib.import_module("pytest")
    except ImportError:
        send({"no_pytest": True})
        return
    plugin = Plugin()
    unused = ["doctest", "faulthandler", "pastebin", "stepwise", "unraisableexception"]
    options = ["-s", "-qq", "--tb=no", "--assert=plain", "--import-mode=importlib", "-c", os.devnull]
    options += ["-o", "python_files=*.py", "-o", f"cache_dir={os.getcwd()}/.pytest_cache"]
    only = OnlyTheTests() if hasattr(pytest, "version_tuple") else OnlyTheTestsBeforePytest7()
    places = [f"--rootdir={folder}", f"--confcutdir={folder}", "--log-file", os.devnull, os.getcwd()]
    pytest.main([*options, *(f"-pno:{name}" for name in unused), *places], plugins=[plugin, only])
    if requests.closed:
        send({"collected": {"tests": [], "unloaded": unloaded}})
        finish()


def prepare_hypothesis() -> None:
    """Its tables take seconds to build. Its search must repeat, and need not shrink."""
    hypothesis, strategies = map(importlib.import_module, ["hypothesis", "hypothesis.strategies"])
    phases, unchecked = [hypothesis.Phase.explicit, hypothesis.Phase.generate], list(hypothesis.HealthCheck)
    hypothesis.settings.register_profile(
        "samekey", derandomize=True, database=None, deadline=None, phases=phases, suppress_health_check=unchecked
    )
    hypothesis.settings.load_profile("samekey")
    hypothesis.given(strategies.text())(lambda text: None)()


def finish() -> None:
    send({"finished": True})
    os._exit(0)


if __name__ == "__main__":
    with contextlib.suppress(ImportError):
        importlib.import_module("ctypes")
    # Each run then finds them loaded.
    for name in ["collections.abc", "copy", "hashlib", "struct", "typing"]:
        importlib.import_module(name)
    sources = (pathlib.Path(folder, shown(file) + ending) for file in files for ending in ("", ".own"))
    if any(source.exists() and b"hypothesis" in source.read_bytes() for source in sources):
        with contextlib.suppress(ImportError):
            prepare_hypothesis()
    if runner == "pytest":
        run_pytest()
    else:
        run_unittest()
        finish()
