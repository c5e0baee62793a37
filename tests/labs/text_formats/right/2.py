class FormatError(ValueError):
    pass


def parse_duration(text):
    total, rest = 0, text
    for unit, factor in (("d", 1), ("h", 24), ("m", 60), ("s", 60)):
        total *= factor
        if unit in rest:
            number, rest = rest.split(unit, 1)
            if not (number.isascii() and number.isdigit()):
                raise FormatError(text)
            total += int(number)
    if rest or text == "":
        raise FormatError(text)
    return total


def _key(version):
    parts = list(map(int, version.split(".")))
    while parts and parts[-1] == 0:
        parts.pop()
    return parts


def compare_versions(a, b):
    if _key(a) == _key(b):
        return 0
    return -1 if _key(a) < _key(b) else 1


def split_row(line):
    pieces = line.split(",")
    fields = []
    while pieces:
        piece = pieces.pop(0)
        if piece.startswith('"'):
            while piece.count('"') % 2 and pieces:
                piece += "," + pieces.pop(0)
            inner = piece[1:-1]
            if len(piece) < 2 or piece[-1] != '"' or '"' in inner.replace('""', ""):
                raise FormatError(line)
            piece = inner.replace('""', '"')
        fields.append(piece)
    return fields
