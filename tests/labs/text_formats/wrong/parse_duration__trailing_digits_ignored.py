# Differs on:
#   parse_duration('1h30')
# reference: raises ValueError
# this answer: 3600
import re
from itertools import zip_longest

UNITS = {"d": 24 * 60 * 60, "h": 60 * 60, "m": 60, "s": 1}
FIELD = re.compile(r'"((?:[^"]|"")*)"(?=,|\Z)|(?!")([^,]*)')


def parse_duration(s):
    total, digits, previous = 0, "", float("inf")
    for c in s:
        if c in "0123456789":
            digits += c
        elif c in UNITS and digits and UNITS[c] < previous:
            total += int(digits) * UNITS[c]
            digits, previous = "", UNITS[c]
        else:
            raise ValueError(s)
    if previous == float("inf"):
        raise ValueError(s)
    return total


def compare_versions(left, right):
    for x, y in zip_longest(left.split("."), right.split("."), fillvalue="0"):
        if int(x) != int(y):
            return 1 if int(x) > int(y) else -1
    return 0


def split_row(row):
    out, pos = [], 0
    while pos <= len(row):
        m = FIELD.match(row, pos)
        if m is None:
            raise ValueError("bad field at %d" % pos)
        out.append(m[2] if m[1] is None else m[1].replace('""', '"'))
        pos = m.end() + 1
    return out
