"""Exact arithmetic, turned into floats only at the end."""
from fractions import Fraction
from itertools import accumulate, combinations


def exact(values):
    return [Fraction(value) for value in values]


def require(condition):
    if not condition:
        raise ValueError


def median(values):
    return percentile(values, 50)


def variance(values, sample=True):
    n = len(values)
    require(n > int(sample))
    return float(sum((a - b) ** 2 for a, b in combinations(exact(values), 2)) / (n * (n - int(sample))))


def moving_average(values, width):
    require(width >= 1)
    sums = [0, *accumulate(exact(values))]
    return [float((high - low) / width) for low, high in zip(sums, sums[width:])]


def percentile(values, rank):
    require(values and 0 <= rank <= 100)
    at = Fraction(rank) * (len(values) - 1) / 100
    return float(sum(value * max(0, 1 - abs(at - i)) for i, value in enumerate(sorted(exact(values)))))
