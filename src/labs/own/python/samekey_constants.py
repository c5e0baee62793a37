"""The values that a step's source suggests: its numbers, its strings, and text that fits its patterns."""

from __future__ import annotations

import ast
import builtins
import contextlib
import random
import re
import sys
from typing import Any

from samekey_source import Source, behaviour
from samekey_values import LARGEST_PLAIN

PARSER: Any = sys.modules.get("re._parser") or __import__("sre_parse")
SAMPLES = 24
LONGEST = 300
CATEGORIES = {"DIGIT": "0123456789", "WORD": "abzAZ09_", "SPACE": "  \t"}
OTHERS = "abzAZ019 _-.,:/"


def constants(source: Source, nodes: list[ast.stmt]) -> dict[str, Any]:
    inner = [it for node in nodes for it in behaviour(node, with_asserts=True)]
    values = [it.value for it in inner if isinstance(it, ast.Constant)]
    for node in inner:
        is_arithmetic = not any(isinstance(it, (ast.Name, ast.Pow)) for it in ast.walk(node))
        if isinstance(node, (ast.BinOp, ast.UnaryOp)) and is_arithmetic:
            with contextlib.suppress(Exception):
                values.append(eval(ast.unparse(node), {}))
    named = [source.names.get(it.id) for it in inner if isinstance(it, ast.Name)]
    calls = [it for it in inner if isinstance(it, ast.Call) and ast.unparse(it.func).startswith("re.") and it.args]
    patterns = [getattr(it.args[0], "value", source.names.get(ast.unparse(it.args[0]))) for it in calls]
    patterns = [it for it in patterns if isinstance(it, str)]
    compiled = {**dict.fromkeys(patterns, 0), **{it.pattern: it.flags for it in named if isinstance(it, re.Pattern)}}
    texts = [it for it in values + named if type(it) is str and it not in compiled and len(it) <= LONGEST]
    integers = [it for it in values + named if type(it) is int and abs(it) < LARGEST_PLAIN // 4]
    fitting = Fitting()
    for pattern, flags in compiled.items():
        with contextlib.suppress(re.error, TypeError):
            fitting.add(PARSER.parse(pattern, flags))
    words = " ".join(map(ast.unparse, nodes))
    return {
        "integers": list(dict.fromkeys(integers + fitting.counts)),
        "floats": list(dict.fromkeys(it for it in values + named if type(it) is float and abs(it) < 1e15)),
        "texts": [it for it in dict.fromkeys(texts) if it.encode(errors="replace").decode() == it],
        "fitting": list(dict.fromkeys(fitting.texts)),
        "errors": errors(source, nodes),
        # Answers differ on these in ways that few exercises care about, so the step must mention them.
        "has_unicode": bool(re.search(r"(?i:ascii|unicode|utf-?8|accent|casefold)|[\xc0-\u1fff]", words)),
        "has_nan": bool(re.search(r"(?i)\bnan\b|_nan|isnan|isfinite|isinf", words)),
    }


def errors(source: Source, nodes: list[ast.stmt]) -> list[str]:
    """Those that a stub or a `with` block may raise: the ones that the step's code names, and two unrelated ones."""
    names = [it.id for node in nodes for it in ast.walk(node) if isinstance(it, ast.Name)] + source.given
    known = {**vars(builtins), **{name: source.names[name] for name in source.given}}
    own = [name for name in names if isinstance(known.get(name), type) and issubclass(known[name], Exception)]
    own = [name for name in own if name not in ("Exception", "StopIteration", "AssertionError")]
    unrelated = [name for name in ("RuntimeError", "TimeoutError", "ArithmeticError") if name not in own]
    return list(dict.fromkeys(own + unrelated[:2]))


class Fitting:
    """Makes text that fits a pattern, and text that has one repetition too many or too few."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.counts: list[int] = []
        self.random, self.misses = random.Random(0), False
        self.groups: dict[int, str] = {}

    def add(self, pattern: Any) -> None:
        for turn in range(SAMPLES):
            self.misses = turn % 4 == 3
            self.texts.append(self.text(pattern)[:LONGEST])

    def text(self, parts: Any) -> str:
        return "".join(self.part(str(kind), content) for kind, content in parts)

    def part(self, kind: str, content: Any) -> str:
        if kind == "LITERAL":
            return chr(content)
        if kind in ("ANY", "NOT_LITERAL"):
            return self.random.choice([it for it in OTHERS if ord(it) != content])
        if kind == "IN":
            return self.one_of(content)
        if kind == "BRANCH":
            return self.text(self.random.choice(content[1]))
        if kind == "SUBPATTERN":
            self.groups[content[0]] = self.text(content[-1])
            return self.groups[content[0]]
        if kind == "GROUPREF":
            return self.groups.get(content, "")
        if kind.endswith("_REPEAT"):
            least, most, inner = content
            limits = [least, most] if most <= LONGEST else [least, least + 3]
            self.counts += [int(it) for it in (least, most) if 1 < it <= LONGEST]
            counts = [*limits, min(least + 1, most), min(least + 2, most)]
            if self.misses and self.random.random() < 0.4:
                counts, self.misses = [max(least - 1, 0), limits[1] + 1], False
            return "".join(self.text(inner) for _ in range(min(self.random.choice(counts), LONGEST)))
        return ""

    def one_of(self, members: Any) -> str:
        choices = []
        for kind, content in members:
            if str(kind) == "LITERAL":
                choices.append(chr(content))
            elif str(kind) == "RANGE":
                choices += map(chr, [*content, self.random.randint(*content), self.random.randint(*content)])
            elif str(kind) == "CATEGORY":
                own = CATEGORIES.get(str(content).rpartition("_")[2], "a")
                choices += [it for it in OTHERS if it not in own] if "NOT" in str(content) else own
        if str(members[0][0]) == "NEGATE":
            choices = [it for it in OTHERS if it not in choices]
        return self.random.choice([it for it in choices if not "\ud800" <= it <= "\udfff"] or ["a"])
