def runs(numbers):
    out = []
    for n in sorted(numbers):
        if out and out[-1][1] == n - 1:
            out[-1] = (out[-1][0], n)
        else:
            out.append((n, n))
    return out


def in_exactly_one(groups):
    seen, again = set(), set()
    for g in groups:
        again.update(seen & g)
        seen.update(g)
    return seen - again


def has_pair(numbers, target):
    for x in numbers:
        for y in numbers:
            if x + y == target:
                return True
    return False
