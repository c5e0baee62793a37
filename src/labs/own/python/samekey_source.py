"""The text of a reference: its steps, what it gives to students, and what each part depends on."""

from __future__ import annotations

import ast
import enum
import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any

FILE = "reference.py"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class Mistake(Exception):
    """Something that the author must change. Its text says where, and what to write."""


class Source:
    def __init__(self, text: str, names: dict[str, Any]) -> None:
        """`names` is the module that the text has been run in."""
        self.modules = {names["__name__"]}
        self.read(text, names, ast.parse(text))

    def read(self, text: str, names: dict[str, Any], tree: ast.Module) -> None:
        self.text, self.names, self.tree = text, names, tree
        self.statements = [node for node in self.tree.body if not is_main_guard(node) and not is_docstring(node)]
        self.uses = {node: uses(node) for node in self.statements}
        self.binds = {node: binds(node) for node in self.statements}
        self.definitions = {node.name: node for node in self.statements if isinstance(node, DEFINITIONS)}
        public = [name for name in self.definitions if not name.startswith("_") and name in names]
        # A `main` that only the guard calls is the author's own demonstration.
        self.steps = [name for name in public if not self.only_holds_data(name) and not self.is_demo(name)]
        assigned = [name for node in self.statements if not isinstance(node, IMPORTS) for name in self.binds[node]]
        others = [name for name in assigned if name not in self.definitions or self.only_holds_data(name)]
        self.given = [name for name in dict.fromkeys(others) if not name.startswith("_") and name in names]

    def check_public_names(self) -> None:
        """What is public and no step is handed out whole, so it must hold no code."""
        for node in self.statements:
            names = [name for name in self.binds[node] if name in self.given and name not in self.definitions]
            if names and any(isinstance(it, (*FUNCTIONS, ast.Lambda)) for it in ast.walk(node)):
                raise Mistake(
                    f"{FILE}:{node.lineno}: `{names[0]}` would be handed out with its code. To make it a step, "
                    f"write it with `def`, unindented. To keep it private, name it `_{names[0]}`."
                )
        for step in self.steps:
            where, value = f"{FILE}:{self.definitions[step].lineno}", self.names[step]
            if inspect.isabstract(value):
                raise Mistake(f"{where}: `{step}` is abstract, so it cannot be tried as a step. Name it `_{step}`.")
            if getattr(value, "__name__", step) != step:
                raise Mistake(f"{where}: a decorator hides the parameters of `{step}`. Use `functools.wraps` in it.")

    def is_demo(self, name: str) -> bool:
        return name == "main" and any(name in uses(node) for node in self.tree.body if is_main_guard(node))

    def only_holds_data(self, name: str) -> bool:
        node, value = self.definitions[name], self.names.get(name)
        if not isinstance(node, ast.ClassDef) or not isinstance(value, type):
            return False
        if issubclass(value, (enum.Enum, BaseException)):
            return True
        bases = [base.__name__ for base in value.__mro__[1:] if base.__name__ in self.definitions]
        methods = [member for member in node.body if isinstance(member, FUNCTIONS)]
        return all(map(does_nothing, methods)) and all(self.only_holds_data(base) for base in bases if base != name)

    def needed_by(self, names: Iterable[str]) -> list[ast.stmt]:
        """The statements that define these names and all that they use, in order."""
        wanted, found = set(names), set()
        while more := [node for node in self.statements if node not in found and wanted & self.changes(node)]:
            found.update(more)
            wanted.update(name for node in more for name in self.uses[node])
        return [node for node in self.statements if node in found or is_special_import(node)]

    def changes(self, node: ast.stmt) -> set[str]:
        """A statement such as `TABLE.append(1)`, or a loop, may change anything that it names."""
        is_plain = isinstance(node, (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)) and self.binds[node]
        data = {name for name in self.uses[node] if not callable(self.names.get(name)) and name in self.names}
        data -= {name for name in data if isinstance(self.names[name], type(ast))}
        return set(self.binds[node]) if is_plain else {*self.binds[node], *data, *assigned_into(node)}

    def reaches(self, step: str) -> set[str]:
        return {name for node in self.needed_by([step]) for name in self.binds[node]}

    def in_order_of_use(self) -> list[str]:
        """The steps, each after those that it calls."""
        order: list[str] = []
        for step in self.steps:
            called = [other for other in self.steps if other in self.reaches(step) and other != step]
            order += [*sorted(called, key=lambda other: len(self.reaches(other))), step]
        return list(dict.fromkeys(order))

    def conditions(self, step: str) -> list[tuple[tuple[int, int | None], str]]:
        """The lines and the condition of each assert in a step, and in its private helpers."""
        own = [node for node in self.needed_by([step]) if not set(self.binds[node]) & set(self.steps) - {step}]
        asserts = [inner for node in own for inner in ast.walk(node) if isinstance(inner, ast.Assert)]
        return [((it.lineno, it.end_lineno), ast.unparse(it.test)) for it in asserts]

    def to_reach(self) -> list[tuple[int, int]]:
        """The first and last line of each statement that some case ought to run."""
        lines = self.text.split("\n")
        owners = [node for name, node in self.definitions.items() if name not in self.given and not self.is_demo(name)]
        functions = [inner for node in owners for inner in ast.walk(node) if isinstance(inner, FUNCTIONS)]
        excused = {
            line
            for node in ast.walk(self.tree)
            if isinstance(node, (ast.stmt, ast.ExceptHandler)) and "pragma: no cover" in lines[node.lineno - 1]
            for line in range(node.lineno, (node.end_lineno or 0) + 1)
        }
        found = {inner for node in functions for inner in ast.walk(node) if does_work(inner)}
        spans = {(it.lineno, it.end_lineno or it.lineno) for it in found if isinstance(it, ast.stmt)}
        return sorted(span for span in spans if span[0] not in excused)


def does_work(node: ast.AST) -> bool:
    if isinstance(node, (ast.Raise, ast.Return)):
        return not re.match(r"(raise|return) (AssertionError|NotImplemented)", ast.unparse(node))
    has_effect = isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant)
    return has_effect or isinstance(node, (ast.Assign, ast.AugAssign, ast.Delete))


def does_nothing(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether it has no body, or is a constructor that only stores its arguments."""
    body = [node for node in method.body if not is_docstring(node) and not isinstance(node, ast.Pass)]
    names = [it.arg for it in method.args.args[1:]]
    stores = [re.sub(r": [^=]+ =", " =", ast.unparse(node)) for node in body]
    together = f"{', '.join('self.' + name for name in names)} = {', '.join(names)}"
    is_plain = sorted(stores) == sorted(f"self.{name} = {name}" for name in names)
    return not body or (method.name == "__init__" and (is_plain or re.sub("[()]", "", "".join(stores)) == together))


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__name__" in uses(node.test)


def is_special_import(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and (node.module == "__future__" or node.names[0].name == "*")


def uses(node: ast.AST) -> set[str]:
    """The names that it reads from outside itself, those in quoted annotations included."""
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        inner = [it for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)]
        own = {it.id for it in inner} | {it.arg for it in ast.walk(node) if isinstance(it, ast.arg)}
        own -= {name for it in ast.walk(node) if isinstance(it, ast.Global) for name in it.names}
        body = node.body if isinstance(node.body, list) else [node.body]
        heading = [child for child in ast.iter_child_nodes(node) if child not in body]
        return set().union(*map(uses, heading), set().union(*map(uses, body)) - own)
    found = {node.id} if isinstance(node, ast.Name) else set()
    for annotation in filter(None, [getattr(node, "annotation", None)]):
        found.update(re.findall(r"[^\W\d]\w*", ast.unparse(annotation)))
    return found.union(*map(uses, ast.iter_child_nodes(node)))


def binds(node: ast.AST) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    if isinstance(node, IMPORTS):
        return [(alias.asname or alias.name).split(".")[0] for alias in node.names]
    if isinstance(node, ast.Name):
        return [node.id] * isinstance(node.ctx, ast.Store)
    is_scope = isinstance(node, (ast.Lambda, ast.comprehension))
    return [] if is_scope else [name for child in ast.iter_child_nodes(node) for name in binds(child)]


def assigned_into(node: ast.AST) -> set[str]:
    """The `x` of `x.y = 1` and `x[0] = 1`."""
    targets = [it for it in ast.walk(node) if isinstance(it, (ast.Attribute, ast.Subscript))]
    return {name for it in targets if isinstance(it.ctx, ast.Store) for name in uses(it.value)}


def behaviour(node: ast.AST, with_asserts: bool = False) -> Iterator[ast.AST]:
    """Its nodes, without docstrings, annotations, decorators and the messages of errors."""
    if is_docstring(node) or (isinstance(node, ast.Assert) and not with_asserts):
        return
    yield node
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list", "msg", "exc", "cause", "bases"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from behaviour(child, with_asserts)
