"""Splits a student's source into top-level statements, each of which can fail by itself."""

from __future__ import annotations
import __future__

import _ast  # Importing `ast` would slow every start.
import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType

# A string or bracket that spans more unindented lines than this is taken to be unclosed.
LONGEST_STATEMENT = 200
FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef)
DEFINITIONS = (_ast.Import, _ast.ImportFrom, *FUNCTIONS, _ast.ClassDef, _ast.Assign, _ast.AnnAssign, _ast.Try)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# The cell magics whose cells hold Python.
PYTHON_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun", "%%python", "%%ipytest", "%%run_pytest")


class Statement:
    def __init__(self, line: int, code: CodeType | Exception, node: _ast.stmt | None = None) -> None:
        self.line, self.code, self.node, self.defines = line, code, node, isinstance(node, DEFINITIONS)

    def place(self, name: str, folder: str) -> str:
        """Its file or cell, by its `name` within `folder`, and its line."""
        return f"{name[len(folder) + 1 :].replace(os.sep, '/')}:{self.line}"


def parts(source: bytes, path: str) -> Iterator[tuple[bytes | str, str]]:
    """A file whole, or each cell of a notebook that holds Python. Each comes with the name that errors give it."""
    if not path.lower().endswith(".ipynb"):
        yield source, path
        return
    for number, cell in enumerate(json.loads(source)["cells"], 1):
        code = "".join(cell.get("source", "")) if cell.get("cell_type") == "code" else ""
        if code.lstrip().startswith(PYTHON_MAGICS) or not code.lstrip().startswith("%%"):
            yield code, f"{path}, cell {number}"


def statements(source: bytes | str, name: str) -> list[Statement]:
    found, flags = [], _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for node in nodes(source, name):
        if isinstance(node, Statement):
            found.append(node)
            continue
        # A type that was never imported should not cost the function that it only annotates.
        lazy = __future__.annotations.compiler_flag if isinstance(node, FUNCTIONS) else 0
        for part in split_import(node):
            try:
                code = compile(_ast.Module([part], []), name, "exec", flags | lazy, dont_inherit=True)
            except UNPARSABLE as error:
                found.append(Statement(node.lineno, error))
                continue
            found.append(Statement(node.lineno, code, node))
            if isinstance(part, _ast.ImportFrom) and part.module == "__future__":
                flags |= getattr(__future__, part.names[0].name).compiler_flag & ~_ast.PyCF_ONLY_AST
    return found


def split_import(node: _ast.stmt) -> list[_ast.stmt]:
    """So that `import numpy, json` still imports json."""
    if not isinstance(node, (_ast.Import, _ast.ImportFrom)):
        return [node]
    return [type(node)(**{**vars(node), "names": [alias]}) for alias in node.names]


def nodes(source: bytes | str, name: str) -> Iterator[_ast.stmt | Statement]:
    """What parses, and a failed statement for each stretch that does not."""
    try:
        yield from body_of(source, name)
        return
    except UNPARSABLE:
        pass
    lines = re.split("\r\n|\r|\n", source if isinstance(source, str) else source.decode("utf-8-sig", "replace"))
    begins = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#]").match
    starts = [0, *(index for index, line in enumerate(lines) if index and begins(line)), len(lines)]
    place = 0
    while place + 1 < len(starts):
        failure = None
        for end in range(place + 1, min(place + LONGEST_STATEMENT, len(starts))):
            try:
                yield from parse(lines, starts[place], starts[end], name)
            except UNPARSABLE as error:
                failure = failure or error
            else:
                place = end
                break
        else:
            yield Statement(getattr(failure, "lineno", None) or starts[place] + 1, failure or SyntaxError())
            place += 1


def parse(lines: list[str], start: int, end: int, name: str) -> list[_ast.stmt]:
    """A line of IPython's own syntax is rewritten only once Python has refused it, as `%` can also continue a sum."""
    own = [""] * start + lines[start:end]
    while True:
        try:
            return body_of("\n".join(own), name)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(own)) - 1
            plain = without_ipython(own[index])
            if plain == own[index]:
                raise
            own[index] = plain


def body_of(source: bytes | str, name: str) -> list[_ast.stmt]:
    tree = compile(source, name, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, _ast.Module)
    return tree.body


def without_ipython(line: str) -> str:
    rewrites = [
        (r"^(\s*(?:[\w, ]+=\s*)?)%time ", r"\1"),
        (r"^(\s*)[!%?].*", r"\1pass"),
        (r"^(\s*[\w.]+\s*=\s*)[!%].*", r"\1[]"),
        (r"^(\s*)[\w.]+\?+\s*$", r"\1pass"),
    ]
    for pattern, plain in rewrites:
        line = re.sub(pattern, plain, line)
    return line
