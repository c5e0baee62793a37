import math


def dot(u, v):
    if len(u) != len(v):
        raise ValueError
    return math.fsum(x * y for x, y in zip(u, v))


def transpose(m):
    return list(map(list, zip(*m)))


def matmul(a, b):
    if len(b) != len(a[0]):
        raise ValueError
    cols = zip(*b)
    return [[sum(x * y for x, y in zip(row, col)) for col in cols] for row in a]
