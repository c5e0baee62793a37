"""Precedence climbing into a tree."""
import re
from dataclasses import dataclass
from fractions import Fraction


class ParseError(ValueError):
    pass


TOKEN = re.compile(r"(?P<num>[0-9]+)|(?P<op>[-+*/()])|(?P<gap> +)|(?P<bad>.)", re.DOTALL)


def tokenize(source):
    found = []
    for m in TOKEN.finditer(source):
        if m.lastgroup == "bad":
            raise ParseError(f"column {m.start()}")
        if m.lastgroup != "gap":
            found.append(int(m.group()) if m.lastgroup == "num" else m.group())
    return found


@dataclass
class Node:
    label: object
    children: tuple = ()

    def walk(self):
        for child in self.children:
            yield from child.walk()
        yield self.label

    def value(self):
        if not self.children:
            return Fraction(self.label)
        if self.label == "neg":
            return -self.children[0].value()
        a, b = self.children[0].value(), self.children[1].value()
        if self.label == "/":
            return a / b
        return {"+": a + b, "-": a - b, "*": a * b}[self.label]


class Parser:
    POWER = {"+": 1, "-": 1, "*": 2, "/": 2}

    def __init__(self, source):
        self.stream = iter(tokenize(source))
        self.current = next(self.stream, None)

    def advance(self):
        old, self.current = self.current, next(self.stream, None)
        return old

    def atom(self):
        token = self.advance()
        if token == "-":
            return Node("neg", (self.atom(),))
        if token == "(":
            inner = self.climb(1)
            if self.advance() == ")":
                return inner
        if isinstance(token, int):
            return Node(token)
        raise ParseError(f"at {token!r}")

    def climb(self, least):
        left = self.atom()
        while self.POWER.get(self.current, 0) >= least:
            op = self.advance()
            left = Node(op, (left, self.climb(self.POWER[op] + 1)))
        return left

    def whole(self):
        tree = self.climb(1)
        if self.current is not None:
            raise ParseError("leftovers")
        return tree


def to_postfix(source):
    return list(Parser(source).whole().walk())


def evaluate(source):
    return Parser(source).whole().value()
