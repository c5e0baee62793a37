"""Makes a reference go through each set backwards. Another hash seed would not move its integers."""

from __future__ import annotations

import ast
from typing import Any

# Each of these may do something else if its argument comes in another order.
FUNCTIONS = {"list", "tuple", "iter", "enumerate", "zip", "map", "filter", "sorted", "min", "max", "deque"}
METHODS = {"join", "extend", "deque", "fromkeys"}


def backwards(value: Any) -> Any:
    return list(value)[::-1] if type(value) in (set, frozenset) else value


def pop(value: Any) -> Any:
    if type(value) is not set or not value:
        return value.pop()
    last = list(value)[-1]
    value.remove(last)
    return last


def helper(name: str) -> ast.expr:
    return ast.parse(f"__import__('samekey_order').{name}", mode="eval").body


def turned(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Starred) else ast.Call(helper("backwards"), [node], [])


def reordered(text: str) -> ast.Module:
    tree = ast.parse(text)
    nodes = list(ast.walk(tree))
    own = {getattr(node, "name", None) for node in nodes if isinstance(node, ast.stmt)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = turned(node.iter)
        elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
            node.value = turned(node.value)
        elif not isinstance(node, ast.Call):
            continue
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "pop" and not node.args and not node.keywords:
            node.args = [node.func.value]
            node.func = helper("pop")
        elif getattr(node.func, "id", "") in FUNCTIONS - own or getattr(node.func, "attr", "") in METHODS - own:
            is_compared = getattr(node.func, "id", "") in ("min", "max") and len(node.args) > 1
            node.args = node.args if is_compared else list(map(turned, node.args))
    return ast.fix_missing_locations(tree)
