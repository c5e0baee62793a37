"""Vectors and matrices as lists. A matrix is a list of equally long rows, at least 1 by 1."""


def _is_matrix(m):
    return len(m) > 0 and len(m[0]) > 0 and all(len(row) == len(m[0]) for row in m)


def dot(u: list[float], v: list[float]) -> float:
    """The dot product, 0 for empty vectors. Different lengths are a ValueError.

    >>> dot([1.0, 2.0], [3.0, 4.0])
    11.0
    """
    if len(u) != len(v):
        raise ValueError("lengths differ")
    return sum(a * b for a, b in zip(u, v))


def transpose(m: list[list[int]]) -> list[list[int]]:
    """The columns, as a list of lists.

    >>> transpose([[1, 2], [3, 4]])
    [[1, 3], [2, 4]]
    """
    assert _is_matrix(m)
    return [list(col) for col in zip(*m)]


def matmul(a: list[list[int]], b: list[list[int]]) -> list[list[int]]:
    """The matrix product. If a's width is not b's height, it is a ValueError.

    >>> matmul([[1, 2], [3, 4]], [[0, 1], [1, 0]])
    [[2, 1], [4, 3]]
    """
    assert _is_matrix(a) and _is_matrix(b)
    if len(a[0]) != len(b):
        raise ValueError("shapes do not fit")
    return [[dot(row, col) for col in transpose(b)] for row in a]
