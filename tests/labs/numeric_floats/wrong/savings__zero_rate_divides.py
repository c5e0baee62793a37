# Differs on:
#   savings(100.0, 10.0, 0.0, 3)
# reference: 130.0
# this answer: raises ZeroDivisionError
import math


def segment_distance(point, first, second):
    (x, y), (x1, y1), (x2, y2) = point, first, second
    if (x - x1) * (x2 - x1) + (y - y1) * (y2 - y1) <= 0:
        return math.dist(point, first)
    if (x - x2) * (x1 - x2) + (y - y2) * (y1 - y2) <= 0:
        return math.dist(point, second)
    return abs((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) / math.dist(first, second)


def savings(principal, monthly, rate, n):
    r = rate / 100 / 12
    log_growth = n * math.log1p(r)
    return principal * math.exp(log_growth) + monthly * (math.expm1(log_growth) / r)


def _sign(v):
    return (v > 0) - (v < 0)


def bisect(func, left, right, n):
    for end in (left, right):
        if func(end) == 0:
            return end
    if _sign(func(left)) == _sign(func(right)):
        raise ValueError("root not bracketed")
    middle = 0.5 * (left + right)
    if n == 0:
        return middle
    if _sign(func(left)) * _sign(func(middle)) <= 0:
        return bisect(func, left, middle, n - 1)
    return bisect(func, middle, right, n - 1)
