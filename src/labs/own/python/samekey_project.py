"""A user's own modules: loads them, lists their mutants, and puts one in their place."""

from __future__ import annotations
import __future__

import ast
import contextlib
import gc
import importlib
import os
import sys
import tokenize
import types
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from samekey_mutants import edits
from samekey_source import FUNCTIONS, binds, is_main_guard, uses

# In characters, for the name of a mutant.
CONTEXT, LONGEST_NAMED = 12, 60


class NeedsReload(Exception):
    """The mutant's change takes effect only as its module is imported."""


class Project:
    def __init__(self, layout: dict[str, Any]) -> None:
        """`layout.rs` describes the `layout`."""
        self.root, self.modules = layout["root"], layout["modules"]
        self.paths = {file: os.path.join(self.root, *file.split("/")) for file in self.modules}
        # By path. The lines of all the files are numbered through, so each file has an offset.
        self.texts: dict[str, str] = {}
        self.offsets: dict[str, int] = {}
        # By path, what is imported in place of the file.
        self.replaced: dict[str, str | ast.Module] = {}
        self.functions: dict[tuple[str, int, str], list[Any]] = {}
        self.patched: list[tuple[Any, types.CodeType]] = []
        self.caches: list[Any] | None = None
        lines = 0
        for path in self.paths.values():
            with contextlib.suppress(SyntaxError, UnicodeError), tokenize.open(path) as file:
                self.texts[path], self.offsets[path] = file.read(), lines
                lines += self.texts[path].count("\n") + 1
        self.take_over_imports([os.path.join(self.root, *it.split("/")).rstrip(os.sep) for it in layout["paths"]])

    def take_over_imports(self, paths: list[str]) -> None:
        def get_code(loader: Any, name: str) -> Any:
            # A test may have put a path such as `tests/..` before ours.
            path = os.path.normpath(loader.path)
            source = self.replaced.get(path) or self.texts.get(path)
            return compile(source, path, "exec", dont_inherit=True) if source else usual(loader, name)

        usual = SourceFileLoader.get_code
        type.__setattr__(SourceFileLoader, "get_code", get_code)
        sys.path[:] = paths + [it for it in sys.path if it != os.path.dirname(__file__)]
        warnings.simplefilter("ignore")
        self.forget()

    def forget(self) -> None:
        tops = {name.partition(".")[0] for name in self.modules.values()}
        for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
            del sys.modules[name]
        self.functions, self.caches = {}, None

    def loaded(self) -> list[tuple[types.ModuleType, str]]:
        """Each of its modules that has been imported, under any name, with its path."""
        files = ((it, getattr(it, "__dict__", {}).get("__file__")) for it in list(sys.modules.values()))
        paths = ((it, os.path.normpath(file)) for it, file in files if type(file) is str and file.startswith(self.root))
        return [(it, path) for it, path in paths if path in self.texts]

    def follow_imports(self) -> None:
        """Names the modules as the tests do, which may be from a folder further up, as in `src.parser`."""
        names = {path: module.__name__ for module, path in self.loaded()}
        for file, own in list(self.modules.items()):
            if (used := names.get(self.paths[file], own)).endswith("." + own) and own not in sys.modules:
                prefix = used.removesuffix(own)
                below = [it for it in self.modules if prefix.replace(".", "/") in it]
                self.modules.update((it, prefix + self.modules[it].removeprefix(prefix)) for it in below)

    def imports(self) -> dict[str, Any]:
        paths = (os.path.relpath(it or ".", self.root) for it in sys.path)
        inside = [it.replace(os.sep, "/") if it != "." else "" for it in paths if not it.startswith("..")]
        return {"modules": self.modules, "paths": list(dict.fromkeys(inside))}

    def clear_caches(self) -> None:
        if self.caches is None:
            values = [it for module, _ in self.loaded() for it in vars(module).values()]
            values += [inner for it in values if isinstance(it, type) for inner in vars(it).values()]
            self.caches = [it for it in values if hasattr(type(it), "cache_clear")]
        for cache in self.caches:
            cache.cache_clear()

    def load(self, file: str) -> types.ModuleType:
        return importlib.import_module(self.modules[file])

    def mutants(self, file: str, at_import: set[int]) -> Iterator[dict[str, Any]]:
        """`at_import` has the lines that run before any test does."""
        path = self.paths[file]
        text, offset = self.texts[path], self.offsets[path]
        for statement in ast.parse(text, file).body:
            is_about_module = not isinstance(statement, FUNCTIONS) and any(it[:2] == "__" for it in binds(statement))
            if (
                is_main_guard(statement)
                or is_about_module
                or "TYPE_CHECKING" in uses(getattr(statement, "test", ast.Pass()))
            ):
                continue
            functions = [it for it in ast.walk(statement) if isinstance(it, FUNCTIONS)]
            for edit in edits(text, statement, is_audit=True):
                own = next((it for it in functions if it.lineno <= edit["line"] <= (it.end_lineno or 0)), None)
                if not own and any("Enum" in ast.unparse(it) for it in getattr(statement, "bases", [])):
                    continue
                body = (offset + own.body[0].lineno, offset + (own.end_lineno or 0)) if own else None
                site = [offset + it for it in edit["lines"]] if edit["lines"] else body
                is_early = not edit["lines"] or not body or not at_import.isdisjoint(range(body[0], body[1] + 1))
                change = "replace `{}` with `{}`".format(*where_they_part(edit["was"], edit["to"])) + (
                    f" in {own.name}" if own else ""
                )
                yield {
                    "name": f"{file}:{edit['line']}:{edit['column']}: {change}",
                    "owner": ".".join(dict.fromkeys(getattr(it, "name", "") for it in (statement, own) if it)),
                    "file": file,
                    "site": None
                    if site and edit["lines"] and not at_import.isdisjoint(range(site[0], site[1] + 1))
                    else site,
                    "function": body or (0, 0),
                    "edit": {
                        **{key: edit[key] for key in ("start", "end", "new")},
                        "file": file,
                        "statement": (first_line(statement), statement.end_lineno),
                        "code": (first_line(own), own.name) if own and not is_early else None,
                    },
                }

    def mutated(self, edit: dict[str, Any]) -> str:
        text = self.texts[self.paths[edit["file"]]]
        return text[: edit["start"]] + str(edit["new"]) + text[edit["end"] :]

    def replace_file(self, edit: dict[str, Any]) -> None:
        self.replaced = {self.paths[edit["file"]]: self.mutated(edit)}

    def find_functions(self) -> None:
        # Those of an earlier load may not have been freed.
        current = {id(vars(module)) for module, _ in self.loaded()}
        for value in gc.get_objects() if not self.functions else ():
            if type(value) is types.FunctionType and id(value.__globals__) in current:
                code = value.__code__
                self.functions.setdefault((code.co_filename, code.co_firstlineno, code.co_name), []).append(value)

    def patch(self, edit: dict[str, Any]) -> None:
        """Gives the loaded function the mutant's code, which takes effect under every name that it was imported by."""
        path, (first, last) = self.paths[edit["file"]], edit["statement"]
        self.find_functions()
        functions = self.functions.get((path, *(edit["code"] or (0, ""))), [])
        if not functions:
            raise NeedsReload
        rows = self.mutated(edit).split("\n")
        source = "\n" * (first - 1) + "\n".join(rows[first - 1 : last + len(rows) - self.texts[path].count("\n") - 1])
        flags = functions[0].__code__.co_flags & __future__.annotations.compiler_flag
        codes = codes_in(compile(source, path, "exec", flags, dont_inherit=True))
        code = next((it for it in codes if [it.co_firstlineno, it.co_name] == list(edit["code"])), None)
        if not code or code.co_freevars != functions[0].__code__.co_freevars:
            raise NeedsReload
        for function in functions:
            self.patched.append((function, function.__code__))
            function.__code__ = code

    def unpatch(self) -> None:
        while self.patched:
            function, code = self.patched.pop()
            function.__code__ = code


def where_they_part(old: str, new: str) -> list[str]:
    """A long start or end that the two share is cut short."""
    start = len(os.path.commonprefix([old, new]))
    end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))
    before, after = (length - CONTEXT if length > 2 * CONTEXT else 0 for length in (start, end))
    rests = ("…" * bool(before) + it[before : len(it) - after] + "…" * bool(after) for it in (old, new))
    return [it if len(it) <= LONGEST_NAMED else it[: LONGEST_NAMED - 1] + "…" for it in rests]


def first_line(node: Any) -> int:
    return int(min(it.lineno for it in [node, *getattr(node, "decorator_list", [])]))


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in code.co_consts:
        yield from codes_in(inner) if isinstance(inner, types.CodeType) else ()
