import re


def parse_duration(text):
    parts = re.findall("([0-9]+)([dhms])", text)
    order = ["dhms".index(u) for _, u in parts]
    if not parts or "".join(n + u for n, u in parts) != text or order != sorted(set(order)):
        raise ValueError("cannot read " + repr(text))
    return sum(int(n) * (86400, 3600, 60, 1)[i] for (n, _), i in zip(parts, order))


def compare_versions(v1, v2):
    while v1 or v2:
        x, _, v1 = v1.partition(".")
        y, _, v2 = v2.partition(".")
        gap = int(x or "0") - int(y or "0")
        if gap:
            return gap // abs(gap)
    return 0


def _field(text):
    """The first field, and what is left from its comma on."""
    if text[:1] != '"':
        head, comma, tail = text.partition(",")
        return head, comma + tail
    i = text.index('"', 1)  # ValueError if unclosed
    while text[i + 1:i + 2] == '"':
        i = text.index('"', i + 2)
    if text[i + 1:i + 2] not in ("", ","):
        raise ValueError("junk after quote")
    return text[1:i].replace('""', '"'), text[i + 1:]


def split_row(line):
    result, rest = [], "," + line
    while rest:
        value, rest = _field(rest[1:])
        result.append(value)
    return result
