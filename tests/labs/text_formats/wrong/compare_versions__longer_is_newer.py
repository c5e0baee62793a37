# Differs on:
#   compare_versions('1.0', '1')
# reference: 0
# this answer: 1
import re
from typing import List


def parse_duration(text: str) -> int:
    match = re.fullmatch(r"(?:([0-9]+)d)?(?:([0-9]+)h)?(?:([0-9]+)m)?(?:([0-9]+)s)?", text)
    if not text or not match:
        raise ValueError("not a duration")
    d, h, m, s = (int(g or 0) for g in match.groups())
    return d * 86400 + h * 3600 + m * 60 + s


def compare_versions(a: str, b: str) -> int:
    xs = [int(p) for p in a.split(".")]
    ys = [int(p) for p in b.split(".")]
    return (xs > ys) - (xs < ys)


def split_row(line: str) -> List[str]:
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
