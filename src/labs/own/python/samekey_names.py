"""Finds a forbidden name in a step's code, or in the student's own helpers that it leads to."""

from __future__ import annotations

import builtins
import dis
import os
import sys
import types

import confined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# With one of these, a string can stand for a name.
BY_STRING = {"getattr", "eval", "exec", "__import__", "import_module", "methodcaller", "__builtins__"}


def forbidden_use(lab: Any, step: str, forbidden: list[str], steps: list[str]) -> str | None:
    """The first use, in words. A variable, function, attribute or method of the student's own may have any name."""
    start = getattr(lab, step, None)
    # Another step is judged by its own list.
    seen = {id(getattr(lab, other, None)) for other in steps} - {id(start)}
    due, uses = [(start, "")], []
    methods: set[str] = set()
    while due:
        value, at = due.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, types.FunctionType) and is_own(value.__code__.co_filename):
            at = place_of(value.__code__, value.__code__.co_firstlineno)
            for name, place, found in names_in(value.__code__, value.__globals__):
                if name[0] == "=":
                    methods.add(name[1:])
                elif found is None:
                    uses.append((name, place))
                else:
                    due.append((found, place))
            due += [(inner, at) for inner in held_by(value)]
        elif isinstance(value, type) and is_own(getattr(sys.modules.get(value.__module__), "__file__", "")):
            methods.update(vars(value))
            due += [(inner, at) for inner in [*vars(value).values(), *value.__bases__]]
        else:
            uses += [(name, at) for name in library_names(value)]
            due += [(inner, at) for inner in held_by(value)]
    for name, place in uses:
        if name.lstrip(".") in forbidden and not (name[0] == "." and name[1:] in methods):
            return name.lstrip(".") + (place and f", at {place}")
    return None


def is_own(file: str | None) -> bool:
    return (file or "").startswith(confined.folder)


def held_by(value: Any) -> list[Any]:
    """What a decorator, a descriptor, a closure, a default argument, a table or an object holds."""
    if isinstance(value, (types.ModuleType, type)):
        return []
    if isinstance(value, (dict, list, tuple)):
        return [it for it in (value.values() if isinstance(value, dict) else value) if callable(it)]
    if is_own(getattr(sys.modules.get(type(value).__module__), "__file__", "")):
        return [type(value)]
    inner = [getattr(value, name, None) for name in ("__wrapped__", "__func__", "func", "fget", "fset")]
    if isinstance(value, types.FunctionType) and is_own(value.__code__.co_filename):
        inner += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        inner += [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
    return [it for it in inner if callable(it)]


def library_names(value: Any) -> list[str]:
    """The names of a library's module, class or function, whatever the student has called it."""
    if isinstance(value, types.ModuleType):
        return [] if is_own(getattr(value, "__file__", "")) else [value.__name__, value.__name__.split(".")[0]]
    if not callable(value) or not hasattr(value, "__name__"):
        return []
    module = (getattr(value, "__module__", None) or "builtins").lstrip("_")
    return [value.__name__, module, module.split(".")[0], f"{module}.{value.__name__}"]


def place_of(code: types.CodeType, line: int) -> str:
    return f"{code.co_filename[len(confined.folder) + 1 :].replace(os.sep, '/')}:{line}"


def names_in(code: types.CodeType, known: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Each name, its place, and its value if it has one. An attribute's begins with . if it is read, and = if set."""
    lines, line, module = dict(dis.findlinestarts(code)), code.co_firstlineno, None
    for op in dis.get_instructions(code):
        line, name, before, module = lines.get(op.offset) or line, op.argval, module, None
        place = place_of(code, line)
        if op.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = known.get(name, getattr(builtins, name, None))
            module = value if isinstance(value, types.ModuleType) else None
            if value is not None:
                yield name, place, value
        elif op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield "." + name, place, getattr(before, name, None) if before else None
        elif op.opname == "STORE_ATTR":
            yield "=" + name, place, None
        elif op.opname in ("IMPORT_NAME", "IMPORT_FROM") and name:
            yield name, place, None
            yield name.split(".")[0], place, None
        elif isinstance(name, types.CodeType):
            yield from names_in(name, known)
        elif op.opname == "LOAD_CONST" and isinstance(name, str) and BY_STRING & set(code.co_names):
            words = "".join(it if it.isalnum() or it == "_" else " " for it in name).split()
            yield from ((word, place, None) for word in words if name != code.co_consts[0] or len(words) == 1)
