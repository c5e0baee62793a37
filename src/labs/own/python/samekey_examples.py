"""A reference's `>>>` examples: whether they are right, and which calls they make."""

from __future__ import annotations

import ast
import contextlib
import doctest
import functools
import inspect
import io
import re
from collections.abc import Iterator
from typing import Any

from samekey_signatures import Member, is_shared, members
from samekey_source import DEFINITIONS, FILE, Mistake, Source, binds, uses
from samekey_types import Types
from samekey_values import Tagger


def docstrings(source: Source) -> Iterator[tuple[str | None, doctest.DocTest]]:
    """Each that has examples, with its step. Elsewhere, that is the last step that the examples use, if any."""
    owners: list[tuple[str | None, Any]] = [(None, source.tree)]
    for name, node in source.definitions.items():
        inner = [it for it in ast.walk(node) if isinstance(it, DEFINITIONS) and not re.match("_[^_]", it.name)]
        owners += [(name if name in source.steps else None, it) for it in inner if not name.startswith("_")]
    for step, node in owners:
        text = ast.get_docstring(node, clean=False) or ""
        line = node.body[0].lineno if text else 0
        try:
            test = doctest.DocTestParser().get_doctest(text, {}, "", FILE, line)
        except ValueError as error:
            raise Mistake(f"{FILE}:{line}: doctest cannot read the examples here: {error}") from None
        test.examples = [it for it in test.examples if not it.options.get(doctest.SKIP)]
        if test.examples:
            words = set(re.findall(r"\w+", "".join(it.source for it in test.examples)))
            yield step or next((it for it in reversed(source.in_order_of_use()) if it in words), None), test


def line_of(test: doctest.DocTest, example: doctest.Example) -> int:
    return (test.lineno or 0) + example.lineno


class Trimmed(doctest.OutputChecker):
    """Spaces at the end of a line cannot be seen in an editor, so they do not count."""

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        want, got = (re.sub(r"(?m)[ \t]+$", "", text) for text in (want, got))
        return super().check_output(want, got, optionflags)


class Checker(doctest.DocTestRunner):
    """Collects a sentence for the first wrong example of each docstring."""

    def __init__(self) -> None:
        super().__init__(Trimmed(), verbose=False, optionflags=doctest.FAIL_FAST)
        self.problems: list[str] = []

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        wanted, given = ([it for it in text.split("\n") if it.strip()] or ["nothing"] for text in (example.want, got))
        if len(wanted) > 1 and wanted[0].startswith("Traceback"):
            wanted, given = wanted[-1:], given[-1:]
        self.problems.append(
            f"{FILE}:{line_of(test, example)}: the example `{example.source.strip()}` shows {' '.join(wanted):.200}, "
            f"but the reference gives {' '.join(given):.200}. Correct the example or the code."
        )

    def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
        if not isinstance(exc_info[1], Exception):
            raise exc_info[1]
        self.report_failure(out, test, example, f"{exc_info[0].__name__}: {exc_info[1]}".rstrip(": "))


def private_name(source: Source, example: doctest.Example) -> str | None:
    """A name in it that an answer need not have."""
    tree = ast.parse(example.source)
    attributes = [it.attr for it in ast.walk(tree) if isinstance(it, ast.Attribute)]
    attributes = [name for name in attributes if name not in ("_asdict", "_replace", "_fields")]
    names = sorted(uses(tree) & source.names.keys() - set(binds(tree)))
    return next((name for name in [*names, *attributes] if re.match("_[^_]", name)), None)


class Recorder:
    """Runs the examples on a copy of the reference, and writes down the calls that they make as scripts."""

    def __init__(self, copy: Source, types: Types, known: dict[str, Member]) -> None:
        self.types, self.known, self.names, self.depth = types, known, dict(copy.names), 0
        self.calls: list[dict[str, Any]] = []
        # By its id: each value that a call gave or a lambda made, and what stands for it in a script.
        self.earlier: dict[int, tuple[Any, Any]] = {}
        self.classes = {name: copy.names[name] for name in copy.steps if isinstance(copy.names[name], type)}
        for member in [it for step in copy.steps for it in members(copy, step)]:
            self.wrap(member, copy.names[member.step])

    def wrap(self, member: Member, owner: Any) -> None:
        name, known = member.name.rpartition(".")[2].rstrip("="), self.known[member.name]
        if not isinstance(owner, type):
            self.names[name] = self.recording(known, owner)
        elif member.form == "new":
            special = "__new__" if issubclass(owner, tuple) else "__init__"
            if getattr(owner, special) is not object.__init__:
                setattr(owner, special, self.recording(known, getattr(owner, special)))
        elif name in ("__hash__", "__enter__", "__exit__"):
            return
        elif member.form in ("get", "set"):
            old, new = inspect.getattr_static(owner, name), self.recording(known, member.function)
            setattr(owner, name, old.setter(new) if member.form == "set" else property(new, getattr(old, "fset", None)))
        else:
            wrapped = self.recording(known, member.function)
            setattr(owner, name, staticmethod(wrapped) if member.form == "call" else wrapped)

    def recording(self, member: Member, function: Any) -> Any:
        @functools.wraps(function)
        def recorded(*arguments: Any, **named: Any) -> Any:
            self.depth += 1
            try:
                index = self.note(member, list(arguments), named) if self.depth == 1 else None
                result = function(*arguments, **named)
            finally:
                self.depth -= 1
            made = arguments[0] if member.form == "new" and result is None else result
            if index is not None and type(made).__name__ in self.classes:
                member.gives = type(made).__name__
                self.earlier.setdefault(id(made), (made, {"earlier": index}))
            return result

        return recorded

    def note(self, member: Member, arguments: list[Any], named: dict[str, Any]) -> int | None:
        call: dict[str, Any] = {"form": member.form, "name": member.name, "arguments": [], "keywords": []}
        receiver = None if member.form == "call" else arguments.pop(0)
        try:
            bound = inspect.Signature(member.parameters()).bind(*arguments, **named).arguments
        except TypeError:
            return None
        if member.form not in ("call", "new"):
            call["on"] = self.index_of(receiver, {"form": "new", "name": member.step})
        given = [index for index, it in enumerate(member.parameters()) if it.name in bound]
        for own in member.parameters()[: max(given, default=-1) + 1]:
            if own.name not in bound and own.kind in (own.KEYWORD_ONLY, own.VAR_POSITIONAL):
                continue
            for value in bound[own.name] if own.kind == own.VAR_POSITIONAL else [bound.get(own.name, own.default)]:
                data = Recorded(self).whole(value)
                is_object = type(value).__name__ in self.classes
                member.examples.setdefault(own.name, []).append({"object": type(value).__name__} if is_object else data)
                if is_shared(self.types, own):
                    data = {"earlier": self.index_of(value, {"form": "state", "name": own.name, "arguments": [data]})}
                call["arguments"].append(data)
            call["keywords"] += [own.name] * (own.kind == own.KEYWORD_ONLY)
        self.calls.append(call)
        return len(self.calls) - 1

    def index_of(self, value: Any, maker: dict[str, Any]) -> int:
        if id(value) not in self.earlier:
            self.earlier[id(value)] = value, {"earlier": len(self.calls)}
            self.calls.append(maker)
        return int(self.earlier[id(value)][1]["earlier"])

    def remember_lambda(self, function: Any, text: str) -> Any:
        self.earlier[id(function)] = function, {"function": text}
        return function

    def script(self, test: doctest.DocTest) -> list[dict[str, Any]]:
        self.calls, self.earlier = [], {}
        names = {**self.names, "_remember_lambda": self.remember_lambda}
        for example in test.examples:
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                tree = ast.fix_missing_locations(Lambdas().visit(ast.parse(example.source)))
                exec(compile(tree, "<example>", "exec", dont_inherit=True), names)
        return self.calls


class Recorded(Tagger):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder.types.records)
        self.recorder = recorder

    def unusual(self, value: Any, depth: int) -> Any:
        if id(value) in self.recorder.earlier and not isinstance(value, (dict, set)):
            return self.recorder.earlier[id(value)][1]
        if inspect.isbuiltin(value) and value.__module__ == "builtins" or inspect.ismethoddescriptor(value):
            return {"function": value.__qualname__}
        return super().unusual(value, depth)


class Lambdas(ast.NodeTransformer):
    """Keeps the text of each lambda that needs nothing but Python's own names."""

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        if uses(node) - set(dir(__import__("builtins"))):
            return node
        return ast.Call(ast.Name("_remember_lambda", ast.Load()), [node, ast.Constant(ast.unparse(node))], [])
