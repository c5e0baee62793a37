"""What students get of a reference: the data that they are given, and each step without its body."""

from __future__ import annotations

import ast
import copy
import re
import textwrap
from typing import Any

from samekey_source import FUNCTIONS, IMPORTS, Source, binds, is_docstring, is_special_import, uses

# Any other decorator, such as a cache, is part of the answer.
KEPT_DECORATORS = re.compile(r"(\w+\.)?(property|staticmethod|classmethod|dataclass|setter|abstractmethod)\b")


class Starter:
    def __init__(self, source: Source, in_examples: set[str]) -> None:
        """`in_examples` is the words that the examples use."""
        self.source, self.in_examples = source, in_examples
        self.imported = {name for node in source.statements if isinstance(node, IMPORTS) for name in binds(node)}
        self.hidden = source.names.keys() - self.imported - set(source.given)
        self.hidden -= {name for name in self.hidden if type(source.names[name]).__name__ == "TypeVar"}

    def given(self) -> str:
        """It runs by itself."""
        return self.module(with_steps=False)

    def stubs(self) -> str:
        return docstring(self.source.tree, "") + self.module(with_steps=True)

    def module(self, with_steps: bool) -> str:
        parts = [self.part(node, with_steps) for node in self.source.statements]
        text = re.sub(r"\n{4,}", "\n\n\n", "".join(parts))
        needed = uses(ast.parse(text)) | self.in_examples
        imports = [] if with_steps else ["from __future__ import annotations\n"]
        for node in self.source.statements:
            if isinstance(node, IMPORTS):
                names = [it for it, name in zip(node.names, binds(node)) if name in needed or is_special_import(node)]
                imports += [ast.unparse(type(node)(**{**vars(node), "names": names})) + "\n"] * bool(names)
        return re.sub(r"\n{4,}", "\n\n\n", "".join(imports) + "\n" + text).rstrip() + "\n"

    def part(self, node: ast.stmt, with_steps: bool) -> str:
        names = [name for name in binds(node) if name not in self.hidden and name in self.source.names]
        if getattr(node, "name", None) in self.source.steps and self.source.definitions[binds(node)[0]] is node:
            return f"\n\n{self.stub(node, '')}\n\n" if with_steps else ""
        if isinstance(node, IMPORTS) or not names:
            return ""
        if isinstance(node, ast.ClassDef):
            return f"\n\n{ast.unparse(node)}\n\n\n"
        is_whole = all(
            len([it for it in self.source.statements if name in self.source.changes(it)]) == 1 for name in names
        )
        if is_whole and not uses(node) & self.hidden - (
            set(self.source.steps) if with_steps and is_alias(node) else set()
        ):
            return ast.unparse(node) + "\n"
        # How it was worked out is the author's own.
        return "".join(f"{name} = {text}\n" for name in names if (text := literal(self.source.names[name])))

    def stub(self, node: Any, indent: str) -> str:
        heading = copy.copy(node)
        heading.decorator_list = [it for it in node.decorator_list if KEPT_DECORATORS.match(ast.unparse(it))]
        heading.body, inner = [ast.Pass()], indent + "    "
        if isinstance(node, ast.ClassDef):
            heading.bases = [it for it in node.bases if not ast.unparse(it).startswith("_")]
            members = [it for it in self.inherited(node) if not is_docstring(it)]
            fields = [it for it in members if isinstance(it, (ast.AnnAssign, ast.Assign)) and is_public(it)]
            body = "".join(f"{inner}{ast.unparse(it)}\n" for it in fields if not uses(it) & self.private())
            methods = [it for it in members if isinstance(it, FUNCTIONS) and not re.match("_[^_]", it.name)]
            body = "\n".join(filter(None, [docstring(node, inner), body, *(self.stub(it, inner) for it in methods)]))
        else:
            heading.args = copy.copy(node.args)
            heading.args.defaults = [self.default(it) for it in node.args.defaults]
            heading.args.kw_defaults = [it and self.default(it) for it in node.args.kw_defaults]
            body = docstring(node, inner) + f"{inner}raise NotImplementedError\n"
        first = ast.unparse(heading).removesuffix("    pass")
        return textwrap.indent(first, indent) + (body or f"{inner}pass\n")

    def private(self) -> set[str]:
        return self.hidden - set(self.source.steps)

    def inherited(self, node: ast.ClassDef) -> list[ast.stmt]:
        """Its members, and those of its private bases."""
        bases = [self.source.definitions.get(ast.unparse(it)) for it in node.bases if ast.unparse(it).startswith("_")]
        own = {name for it in node.body for name in binds(it)}
        others = [it for base in bases if isinstance(base, ast.ClassDef) for it in self.inherited(base)]
        return [it for it in others if not own & set(binds(it))] + node.body

    def default(self, node: ast.expr) -> ast.expr:
        if not uses(node) & self.private():
            return node
        return ast.parse(literal(eval(ast.unparse(node), self.source.names)) or "...", mode="eval").body


def is_public(node: ast.stmt) -> bool:
    return not any(name.startswith("_") for name in binds(node))


def is_alias(node: ast.stmt) -> bool:
    return not any(isinstance(it, ast.Call) for it in ast.walk(node))


def literal(value: Any) -> str | None:
    try:
        return repr(value) if ast.literal_eval(repr(value)) == value else None
    except (ValueError, SyntaxError):
        return None


def docstring(node: Any, indent: str) -> str:
    text = ast.get_docstring(node)
    if text is None:
        return ""
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    ending = "\n" if "\n" in text or text.endswith('"') else ""
    return textwrap.indent(f'"""{text}{ending}"""\n', indent)
