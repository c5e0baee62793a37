"""An exact calculator. Its grammar:

    expr   = term { ("+" | "-") term }
    term   = factor { ("*" | "/") factor }
    factor = NUMBER | "-" factor | "(" expr ")"

A NUMBER is one or more of the digits 0 to 9. Binary operators group to the left.
Spaces (only " ") may stand between tokens. You may not use eval.
"""
import re
from fractions import Fraction
from typing import List, Union

Token = Union[int, str]


class ParseError(Exception):
    """The text is not in the language."""


def tokenize(text: str) -> List[Token]:
    """Numbers as ints, operators and brackets as strings. Any other character but a space is a ParseError.

    The order of the tokens is not checked here.

    >>> tokenize("12 + (3*4)")
    [12, '+', '(', 3, '*', 4, ')']
    """
    assert len(text) <= 200
    if not re.fullmatch(r"[0-9+\-*/() ]*", text):
        raise ParseError("unexpected character")
    return [int(t) if t.isdigit() else t for t in re.findall(r"[0-9]+|[^ ]", text)]


def to_postfix(text: str) -> List[Token]:
    """The expression in reverse Polish order, with "neg" for a unary minus. ParseError unless all of it is one expr.

    >>> to_postfix("1 + 2 * 3")
    [1, 2, 3, '*', '+']
    >>> to_postfix("-(4 - 1) / 2")
    [4, 1, '-', 'neg', 2, '/']
    """
    tokens = tokenize(text) + ["end"]
    out: List[Token] = []

    def expr():
        term()
        while tokens[0] in ("+", "-"):
            op = tokens.pop(0)
            term()
            out.append(op)

    def term():
        factor()
        while tokens[0] in ("*", "/"):
            op = tokens.pop(0)
            factor()
            out.append(op)

    def factor():
        token = tokens.pop(0)
        if isinstance(token, int):
            out.append(token)
        elif token == "-":
            factor()
            out.append("neg")
        elif token == "(":
            expr()
            if tokens.pop(0) != ")":
                raise ParseError("expected )")
        else:
            raise ParseError("expected a number")

    expr()
    if tokens != ["end"]:
        raise ParseError("text after the expression")
    return out


def evaluate(text: str) -> Fraction:
    """The exact value. Bad text is always a ParseError; in good text, dividing by zero is a ZeroDivisionError.

    >>> evaluate("2 * (3 + 4) - 5")
    Fraction(9, 1)
    >>> evaluate("-1 / 2")
    Fraction(-1, 2)
    """
    stack: List[Fraction] = []
    for token in to_postfix(text):
        if isinstance(token, int):
            stack.append(Fraction(token))
        elif token == "neg":
            stack.append(-stack.pop())
        else:
            right, left = stack.pop(), stack.pop()
            if token == "+":
                stack.append(left + right)
            elif token == "-":
                stack.append(left - right)
            elif token == "*":
                stack.append(left * right)
            elif right == 0:
                raise ZeroDivisionError("division by zero")
            else:
                stack.append(left / right)
    return stack[0]
