"""Makes mutants of a reference, each by one small edit of its text."""

from __future__ import annotations

import ast
import copy
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from samekey_source import FUNCTIONS, behaviour

OPERATORS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.BitXor: [ast.BitOr],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
PAIRS = ["min max", "any all", "lower upper", "startswith endswith", "floor ceil", "find rfind", "lstrip rstrip"]
PAIRS += ["bisect_left bisect_right", "pop popleft", "partition rpartition", "split rsplit"]
NAMES = {one: other for pair in PAIRS for one, other in [pair.split(), pair.split()[::-1]]}
NAMES.update(fullmatch="match", strip="rstrip", deepcopy="copy", casefold="lower", sorted="list", round="int")
# Each gives back much the same as it is given, so a student may forget it.
TIDYING = {"abs", "sorted", "reversed", "round", "set", "deepcopy", "copy", "list", "dict", "int"}
TIDYING_METHODS = {"lower", "upper", "casefold", "strip", "lstrip", "rstrip", "copy", "replace", "quantize"}


def mutants(text: str, statement: ast.stmt) -> Iterator[dict[str, Any]]:
    """Those of one top-level statement of a reference, each with its whole source."""
    for edit in edits(text, statement, is_audit=False):
        source = text[: edit["start"]] + edit["new"] + text[edit["end"] :]
        if compiles(source):
            summary = f"`{edit['from']:.60}` became `{edit['to']:.60}`."
            yield {"source": source, "line": edit["line"], "lines": edit["lines"], "summary": summary}


def edits(text: str, statement: ast.stmt, is_audit: bool) -> Iterator[dict[str, Any]]:
    """`lines` is what a case must run to meet the change, if that is known."""
    rows, seen = text.split("\n"), set()
    starts = [0, *itertools.accumulate(len(row) + 1 for row in rows)]
    functions = [it for it in ast.walk(statement) if isinstance(it, FUNCTIONS)]
    in_body = {inner for function in functions for it in function.body for inner in ast.walk(it)}
    statements = [it for it in ast.walk(statement) if isinstance(it, ast.stmt) and it in in_body]
    in_text = {inner for it in ast.walk(statement) if isinstance(it, ast.JoinedStr) for inner in ast.walk(it)}

    def offset(line: int | None, byte: int | None) -> int:
        return starts[(line or 1) - 1] + len(rows[(line or 1) - 1].encode()[:byte].decode())

    top, bottom = starts[statement.lineno - 1], starts[statement.end_lineno or 0]
    seen.add(text[top:bottom])
    for node in behaviour(statement, with_asserts=is_audit):
        if not isinstance(node, (ast.expr, ast.stmt)) or node in in_text:
            continue
        start, end = offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)
        before, after = text[top:start], text[end:bottom]
        for change in [*changes(node), *(in_an_audit(node) if is_audit else ())]:
            new = ast.unparse(change)
            is_loose = isinstance(change, (ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp))
            stands_alone = before.endswith(("return ", "= ", "if ", "while ", "(", "[", ", ")) and after[:1] in ":,)]\n"
            written = f"({new})" if is_loose and not stands_alone else new
            if before + written + after not in seen:
                seen.add(before + written + after)
                inner = max((it for it in statements if spans(it, node)), key=lambda it: it.lineno, default=None)
                yield {
                    "start": start,
                    "end": end,
                    "new": written,
                    "line": node.lineno,
                    "column": start - starts[node.lineno - 1] + 1,
                    "lines": (inner.lineno, inner.end_lineno) if inner and node in in_body else None,
                    "from": " ".join(text[start:end].split()),
                    "was": ast.unparse(node) if is_audit else "",
                    "to": new,
                }


def in_an_audit(node: ast.AST) -> Iterator[ast.AST]:
    error = node.exc if isinstance(node, ast.Raise) else None
    if isinstance(error, ast.Call) and [type(it) for it in error.args] in (
        [ast.Constant],
        [ast.JoinedStr],
        [ast.BinOp],
    ):
        yield changed(node, exc=changed(error, args=[ast.Constant("")]))
    if isinstance(node, ast.Assert):
        yield ast.Pass()


def spans(outer: ast.stmt, inner: ast.expr | ast.stmt) -> bool:
    return outer.lineno <= inner.lineno <= (outer.end_lineno or 0)


def compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source)
    except SyntaxError:
        return False
    return True


def changed(node: Any, **fields: Any) -> ast.AST:
    new: ast.AST = copy.copy(node)
    vars(new).update(fields)
    return new


def changes(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Compare):
        for at, old in enumerate(node.ops):
            for new in OPERATORS[type(old)]:
                yield changed(node, ops=[*node.ops[:at], new(), *node.ops[at + 1 :]])
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        yield from (changed(node, op=new()) for new in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.BoolOp):
        for at in range(len(node.values)):
            rest = node.values[:at] + node.values[at + 1 :]
            yield changed(node, values=rest) if len(rest) > 1 else rest[0]
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    if isinstance(node, ast.Constant):
        yield from map(ast.Constant, other_values(node.value))
    if isinstance(node, ast.Call):
        yield from other_calls(node)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) and isinstance(node.ctx, ast.Load):
        yield node.value
    if isinstance(node, (ast.Break, ast.Continue)):
        yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
    if isinstance(node, ast.Return) and not isinstance(node.value, (ast.Constant, type(None))):
        yield ast.Return(ast.Constant(None))
    stores = isinstance(node, ast.Assign) and not isinstance(node.targets[0], (ast.Name, ast.Tuple))
    if stores or isinstance(node, (ast.Expr, ast.AugAssign, ast.Raise, ast.Delete, ast.Return, ast.Break)):
        yield ast.Pass()


def other_values(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, (int, float)):
        return [value + 1, value - 1]
    return [value[:-1] if value else "x"] if isinstance(value, str) else []


def other_calls(node: ast.Call) -> Iterator[ast.AST]:
    name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
    if name in NAMES:
        yield changed(
            node, func=changed(node.func, **{"id" if isinstance(node.func, ast.Name) else "attr": NAMES[name]})
        )
    if name in TIDYING and node.args and not isinstance(node.args[0], (ast.GeneratorExp, ast.Starred)):
        yield node.args[0]
    elif name in TIDYING_METHODS and isinstance(node.func, ast.Attribute):
        yield node.func.value
    if name in ("min", "max") and len(node.args) > 1:
        yield from node.args
    for at in range(len(node.keywords)):
        yield changed(node, keywords=node.keywords[:at] + node.keywords[at + 1 :])
