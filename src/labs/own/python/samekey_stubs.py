"""Decides what stands in for a parameter that is a function: a clock, an action, or one of a few lambdas."""

from __future__ import annotations

import ast
import re
import typing
from typing import Any

from samekey_source import Source
from samekey_types import ANY, Types, Undrawable

# By the types of the parameters and of the result.
LAMBDAS = {
    "int int": ["x", "-x", "x % 3", "x * x", "x + 1", "0"],
    "int bool": ["x % 2 == 0", "x > 1", "x < 0", "True", "False"],
    "int float": ["x / 2", "-x / 4", "1.0"],
    "int str": ["str(x)", "'ab'[x % 2]"],
    "float float": ["x", "-x", "2 * x + 1", "x * x - 2", "x * x * x", "1.0"],
    "float bool": ["x > 1", "x < 0", "True", "False"],
    "str int": ["len(x)", "-len(x)", "x.count('a')", "0"],
    "str str": ["x", "x.lower()", "x[:1]", "x[::-1]"],
    "str bool": ["len(x) % 2 == 0", "'a' in x", "True", "False"],
    "int int int": ["x + y", "x - y", "2 * x + y", "max(x, y)"],
    "int int bool": ["x < y", "x > y", "x == y", "x % 2 == y % 2"],
    "float float float": ["x + y", "x - y", "max(x, y)"],
    "str str str": ["x + y", "y + x", "x"],
}
# For any other function, a result is picked from these by the text of its arguments.
RESULTS = {
    "int": ["0", "1", "2"],
    "bool": ["False", "True"],
    "float": ["0.0", "0.5", "2.0"],
    "str": ["'a'", "'b'", "''"],
    "bytes": ["b'a'", "b''"],
    "none": ["None"],
}


def stub_type(types: Types, annotation: Any, parameter: str, step: str) -> Any:
    if not typing.get_args(annotation):
        raise Undrawable("Callable, with no types for its parameters and result")
    taken, result = typing.get_args(annotation)
    gives = types.filled(types.of(result), [], True)
    if taken == []:
        is_named_so = re.search("clock|now|time", parameter)
        if gives == "float" or (gives == "int" and is_named_so):
            return {"clock": gives}
        if gives in ({"time": "date"}, {"time": "date_time"}):
            return {"clock": gives["time"]}
    if taken == [] or gives == "none" or has_errors_caught(types.source, parameter, step):
        return {"action": gives}
    gives = "int" if gives in (ANY, {"union": ["int", "str"]}) else gives
    kinds = [types.of(it) for it in taken] if taken is not ... else [ANY]
    if bodies := LAMBDAS.get(" ".join(map(str, [*kinds, gives]))):
        sources = [f"lambda {'x, y' if len(kinds) == 2 else 'x'}: {body}" for body in bodies]
    else:
        choices = results(gives)
        listed = f"[{', '.join(choices)}]"
        sources = [f"lambda *_: {choices[0]}"]
        sources += [f"lambda *x: {listed}[sum(map(ord, repr(x))) // {by} % {len(choices)}]" for by in (1, 2, 5)]
    return {"literal": [{"function": source} for source in sources]}


def results(gives: Any) -> list[str]:
    kind, content = (gives, []) if isinstance(gives, str) else next(iter(gives.items()))
    if kind == "union":
        return [text for option in content for text in results(option)]
    if kind == "list":
        return ["[]", f"[{results(content)[0]}]", f"[{', '.join(results(content))}]"]
    if kind == "tuple":
        return [f"({''.join(results(it)[at] + ', ' for it in content)})" for at in (0, -1)]
    if kind == "decimal":
        return [f"__import__('decimal').Decimal('{text}')" for text in ("0", "1", "2.50")]
    if kind not in RESULTS:
        raise Undrawable("a Callable whose result is not a number, a string, or a list or tuple of those")
    return RESULTS[kind]


def has_errors_caught(source: Source, parameter: str, step: str) -> bool:
    """Whether the step calls it inside a `try`, by this name or by one that it was stored under."""
    nodes = [inner for node in source.needed_by([step]) for inner in ast.walk(node)]
    names = {parameter, "_" + parameter}
    for node in nodes:
        if isinstance(node, ast.Assign) and getattr(node.value, "id", "") == parameter:
            names.update(last_name(target) for target in node.targets)
    guarded = [it for node in nodes if isinstance(node, ast.Try) and node.handlers for it in node.body]
    calls = [inner for it in guarded for inner in ast.walk(it) if isinstance(inner, ast.Call)]
    return any(last_name(it) in names for call in calls for it in [call.func, *call.args])


def last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
