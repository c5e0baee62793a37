# Input: to_postfix("8-3-2")
# Reference: [8, 3, '-', 2, '-']
# This answer: [8, 3, 2, '-', '-']

# A scanner, and the shunting-yard algorithm.
import operator
from fractions import Fraction


class ParseError(Exception):
    pass


def tokenize(s):
    result = []
    digits = ""
    for ch in s:
        if ch in "0123456789":
            digits += ch
            continue
        if digits:
            result.append(int(digits))
            digits = ""
        if ch in "+-*/()":
            result.append(ch)
        elif ch != " ":
            raise ParseError(ch)
    if digits:
        result.append(int(digits))
    return result


RANK = {"(": 0, "+": 1, "-": 1, "*": 2, "/": 2, "neg": 3}


def to_postfix(s):
    output, ops = [], []
    want_value = True
    for t in tokenize(s):
        if want_value:
            if type(t) is int:
                output.append(t)
                want_value = False
            elif t == "-":
                ops.append("neg")
            elif t == "(":
                ops.append(t)
            else:
                raise ParseError("value expected")
        elif t == ")":
            while ops and ops[-1] != "(":
                output.append(ops.pop())
            if not ops:
                raise ParseError("unmatched )")
            ops.pop()
        elif t in ("+", "-", "*", "/"):
            while ops and RANK[ops[-1]] > RANK[t]:
                output.append(ops.pop())
            ops.append(t)
            want_value = True
        else:
            raise ParseError("operator expected")
    if want_value or "(" in ops:
        raise ParseError("unfinished")
    return output + ops[::-1]


APPLY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def evaluate(s):
    values = []
    for t in to_postfix(s):
        if t == "neg":
            values[-1] = -values[-1]
        elif t in APPLY:
            b = values.pop()
            a = values.pop()
            values.append(APPLY[t](a, b))
        else:
            values.append(Fraction(t))
    return values.pop()
