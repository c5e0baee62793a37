# Input: tokenize("1 2")
# Reference: [1, 2]
# This answer: [12]

# Split at the last weakest operator outside brackets. Quadratic, but short.
from fractions import Fraction


class ParseError(Exception):
    pass


def tokenize(line):
    if set(line) - set("0123456789+-*/() "):
        raise ParseError()
    line = line.replace(" ", "")
    for symbol in "+-*/()":
        line = line.replace(symbol, " " + symbol + " ")
    return [int(word) if word.isdigit() else word for word in line.split()]


def convert(ts):
    for group in (("+", "-"), ("*", "/")):
        depth = 0
        for i in range(len(ts) - 1, 0, -1):
            depth += (ts[i] == ")") - (ts[i] == "(")
            if depth == 0 and ts[i] in group and (ts[i - 1] == ")" or isinstance(ts[i - 1], int)):
                return convert(ts[:i]) + convert(ts[i + 1:]) + [ts[i]]
    if len(ts) == 1 and isinstance(ts[0], int):
        return ts
    if ts[:1] == ["-"]:
        return convert(ts[1:]) + ["neg"]
    if ts[:1] == ["("] and ts[-1] == ")":
        return convert(ts[1:-1])
    raise ParseError()


def to_postfix(line):
    return convert(tokenize(line))


def evaluate(line):
    code = to_postfix(line)

    def take():  # a (numerator, denominator) pair, read from the end
        t = code.pop()
        if isinstance(t, int):
            return t, 1
        c, d = take()
        if t == "neg":
            return -c, d
        a, b = take()
        if t == "/":
            if c == 0:
                raise ZeroDivisionError
            return a * d, b * c
        if t == "*":
            return a * c, b * d
        return (a * d + c * b if t == "+" else a * d - c * b), b * d

    return Fraction(*take())
