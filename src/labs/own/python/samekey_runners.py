"""Collects a user's tests with pytest or unittest, so that any of them can be run, in any order."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

# By its name: a function that is given the name of the next test, runs this one, and gives why it failed if it did.
Tests = dict[str, Callable[["str | None"], "str | None"]]

# Each would measure or spread the run, and is turned off by this option.
PLUGINS = {"pytest_cov": "--no-cov", "xdist": "-n0"}


class Collector:
    """A test that does not load is one that fails."""

    def __init__(self, layout: dict[str, Any], then: Callable[[Tests], NoReturn]) -> None:
        self.layout, self.then = layout, then
        self.tests: Tests = {}
        self.items: dict[str | None, Any] = {}
        self.reason: str | None = None
        # Whether a fixture that later tests share is being set up.
        self.is_sharing = False

    def collect(self, files: list[str]) -> NoReturn:
        root, config = self.layout["root"], self.layout["config"]
        if not self.layout["needs_pytest"]:
            result = unittest.TestResult()
            # As if within one suite, so that a class is set up once for its tests.
            vars(result)["_testRunEntered"] = True
            self.then({name: test for file in files for name, test in self.of_unittest(file, result)})
        options = [
            "-s",
            "-qq",
            "--tb=no",
            "--assert=plain",
            f"-ocache_dir={os.getcwd()}/.cache",
            "--log-file",
            os.devnull,
        ]
        options += [option for name, option in PLUGINS.items() if importlib.util.find_spec(name)]
        options += [
            "-c",
            os.path.join(root, config) if config else os.devnull,
            f"--rootdir={root}",
            f"--confcutdir={root}",
        ]
        importlib.import_module("pytest").main([*options, *(os.path.join(root, it) for it in files)], plugins=[self])
        self.then({"pytest": lambda _: "it could not start, as when conftest.py or its settings are wrong"})

    def of_unittest(self, file: str, result: unittest.TestResult) -> Iterator[tuple[str, Any]]:
        def run(test: Any, _: str | None) -> str | None:
            unittest.TestSuite([test]).run(result)
            reasons = [text.strip().split("\n")[-1] for _, text in result.errors + result.failures]
            reasons += ["it was expected to fail"] * len(result.unexpectedSuccesses)
            result.errors, result.failures, result.unexpectedSuccesses = [], [], []
            return next(iter(reasons), None)

        try:
            module = importlib.import_module(self.layout["tests"][file])
        except unittest.SkipTest:
            return
        except BaseException as error:
            reason = f"{type(error).__name__}: {error}"
            yield file, lambda _: reason
            return
        for test in each(unittest.defaultTestLoader.loadTestsFromModule(module)):
            yield f"{file}::{'::'.join(test.id().split('.')[-2:])}", functools.partial(run, test)

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        error = call.excinfo.value.__cause__ or call.excinfo.value
        self.reason = reason = f"{type(error).__name__}: {error}".split("\n")[0]
        if report.when == "collect":
            self.tests[node.nodeid] = lambda _: reason

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reason = self.reason or ("it failed" if report.failed else None)
        self.is_sharing = False

    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        self.is_sharing = fixturedef.scope != "function"

    def pytest_runtestloop(self, session: Any) -> None:
        def run(item: Any, following: str | None) -> str | None:
            # Describing a failure is most of what a failing test costs.
            item.repr_failure = item._repr_failure_py = lambda *_, **__: ""
            self.reason, after = None, self.items.get(following)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None if after is item else after)
            return self.reason

        counts: Counter[str] = Counter()
        for item in session.items:
            # Parameters are numbered, since their own ids can change from one run to the next.
            base = item.nodeid.partition("[")[0]
            counts[base] += 1
            name = f"{base}[{counts[base]}]" if base != item.nodeid else base
            self.items[name], self.tests[name] = item, functools.partial(run, item)
        self.then(self.tests)


def each(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from each(test) if isinstance(test, unittest.TestSuite) else [test]
