"""Makes a reference go through each set backwards. Another hash seed would not move its integers."""

from __future__ import annotations

import ast
from typing import Any

# Each of these may do something else if its argument comes in another order.
ORDERED = {"list", "tuple", "iter", "enumerate", "zip", "map", "filter", "sorted", "min", "max"}
ORDERED |= {"join", "extend", "deque", "fromkeys"}


def backwards(value: Any) -> Any:
    return list(value)[::-1] if type(value) in (set, frozenset) else value


def turned(node: ast.expr) -> ast.expr:
    helper = ast.parse("__import__('samekey_order').backwards", mode="eval").body
    return ast.Call(helper, [node], [])


def reordered(text: str) -> ast.Module:
    tree = ast.parse(text)
    for node in list(ast.walk(tree)):
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = turned(node.iter)
        elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
            node.value = turned(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in ORDERED:
            is_compared = ast.unparse(node.func) in ("min", "max") and len(node.args) > 1
            node.args = [it if is_compared or isinstance(it, ast.Starred) else turned(it) for it in node.args]
    return ast.fix_missing_locations(tree)
