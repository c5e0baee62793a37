def dot(u, v):
    if len(u) != len(v):
        raise ValueError("length")
    total = 0
    for i in range(len(u)):
        total += u[i] * v[i]
    return total


def transpose(m):
    return [[m[i][j] for i in range(len(m))] for j in range(len(m))]


def matmul(a, b):
    if len(a[0]) != len(b):
        raise ValueError("shape")
    out = [[0] * len(b[0]) for _ in a]
    for i in range(len(a)):
        for j in range(len(b[0])):
            for k in range(len(b)):
                out[i][j] += a[i][k] * b[k][j]
    return out
