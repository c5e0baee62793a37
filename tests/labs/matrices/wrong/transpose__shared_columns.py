from operator import mul


def dot(u, v):
    if len(u) == len(v):
        return sum(map(mul, u, v))
    raise ValueError("cannot multiply")


def transpose(m):
    cols = [[]] * len(m[0])
    for row in m:
        for col, x in zip(cols, row):
            col.append(x)
    return cols


def matmul(a, b):
    return transpose([[dot(row, col) for row in a] for col in transpose(b)])
