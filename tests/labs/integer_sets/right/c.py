def runs(numbers):
    left, out = set(numbers), []
    while left:
        first = last = min(left)
        left.remove(first)
        while last + 1 in left:
            last += 1
            left.remove(last)
        out.append((first, last))
    return out


def in_exactly_one(groups):
    out = set()
    for i, g in enumerate(groups):
        out.update(g.difference(*groups[:i], *groups[i + 1:]))
    return out


def has_pair(numbers, target):
    xs = sorted(numbers)
    lo, hi = 0, len(xs) - 1
    while lo < hi:
        if xs[lo] + xs[hi] == target:
            return True
        if xs[lo] + xs[hi] < target:
            lo += 1
        else:
            hi -= 1
    return False
