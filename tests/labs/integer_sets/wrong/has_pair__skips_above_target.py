from collections import Counter
from itertools import combinations, groupby


def runs(numbers):
    chunks = [list(g) for _, g in groupby(enumerate(sorted(numbers)), lambda p: p[1] - p[0])]
    return [(c[0][1], c[-1][1]) for c in chunks]


def in_exactly_one(groups):
    counts = Counter(n for g in groups for n in g)
    return {n for n, c in counts.items() if c == 1}


def has_pair(numbers, target):
    return target in map(sum, combinations([n for n in numbers if n <= target], 2))
