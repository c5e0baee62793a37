"""Three little text formats."""
import re
from typing import List


def parse_duration(text: str) -> int:
    """The seconds in a duration such as "1h30m".

    A duration is one or more parts, each some digits 0-9 and then a unit: d, h, m or s.
    Units come in that order, each at most once. Anything else is a ValueError.

    >>> parse_duration("1h30m")
    5400
    >>> parse_duration("2d5s")
    172805
    """
    match = re.fullmatch(r"(?:([0-9]+)d)?(?:([0-9]+)h)?(?:([0-9]+)m)?(?:([0-9]+)s)?", text)
    if not text or not match:
        raise ValueError("not a duration")
    d, h, m, s = (int(g or 0) for g in match.groups())
    return d * 86400 + h * 3600 + m * 60 + s


def compare_versions(a: str, b: str) -> int:
    """-1, 0 or 1 as version a is older than, the same as, or newer than b.
    Parts are compared as numbers, and missing parts count as 0.

    >>> compare_versions("1.4.2", "1.5")
    -1
    >>> compare_versions("2.0", "2.0")
    0
    """
    assert re.fullmatch(r"[0-9]+(\.[0-9]+)*", a) and re.fullmatch(r"[0-9]+(\.[0-9]+)*", b)
    xs = [int(p) for p in a.split(".")]
    ys = [int(p) for p in b.split(".")]
    size = max(len(xs), len(ys))
    xs += [0] * (size - len(xs))
    ys += [0] * (size - len(ys))
    return (xs > ys) - (xs < ys)


def split_row(line: str) -> List[str]:
    """Split a line at its commas.

    A field that begins with a double quote runs to its closing quote. Inside it, commas
    are ordinary, and two quotes stand for one. Raise ValueError if it is never closed, or
    if anything but a comma or the end follows. In other fields, quotes are ordinary.
    Spaces are kept, and the empty line is one empty field.

    >>> split_row('a,"b,c",d')
    ['a', 'b,c', 'd']
    >>> split_row('"say ""hi"" now",x')
    ['say "hi" now', 'x']
    """
    fields, field, state = [], "", "start"
    for ch in line:
        if state == "quoted":
            if ch == '"':
                state = "closed"
            else:
                field += ch
        elif ch == ",":
            fields.append(field)
            field, state = "", "start"
        elif state == "closed":
            if ch != '"':
                raise ValueError("text after a closing quote")
            field, state = field + ch, "quoted"
        elif ch == '"' and state == "start":
            state = "quoted"
        else:
            field, state = field + ch, "plain"
    if state == "quoted":
        raise ValueError("unclosed quote")
    fields.append(field)
    return fields
