# Input: moving_average([1.0], 0)
# Reference: raises ValueError
# This answer: raises ZeroDivisionError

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
    require(width >= 0)
    return [sum(values[i:i + width]) / width for i in range(len(values) - width + 1)]


def percentile(values, rank):
    require(values and 0 <= rank <= 100)
    at = Fraction(rank) * (len(values) - 1) / 100
    return float(sum(value * max(0, 1 - abs(at - i)) for i, value in enumerate(sorted(exact(values)))))
