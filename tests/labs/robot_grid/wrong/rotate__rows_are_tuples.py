# Input: rotate([[1, 2]])
# Reference: [[1], [2]]
# This answer: [(1,), (2,)]

from functools import lru_cache
from typing import List


def rotate(matrix, turns=1):
    matrix = [row[:] for row in matrix]
    for _ in range(turns % 4):
        matrix = list(zip(*matrix[::-1]))
    return matrix


def count_islands(picture: List[str]) -> int:
    islands = []
    for y, line in enumerate(picture):
        for x in (x for x, char in enumerate(line) if char == "#"):
            touching = [island for island in islands if (y - 1, x) in island or (y, x - 1) in island]
            islands = [island for island in islands if island not in touching] + [{(y, x)}.union(*touching)]
    return len(islands)


@lru_cache(maxsize=None)
def count_routes(height: int, width: int) -> int:
    if height == 1:
        return 1
    return sum(count_routes(height - 1, narrower) for narrower in range(1, width + 1))


def cheapest_route(matrix: List[List[int]]) -> int:
    @lru_cache(maxsize=None)
    def cost(y, x):
        if y < 0 or x < 0:
            return float("inf")
        if y == x == 0:
            return matrix[0][0]
        return matrix[y][x] + min(cost(y - 1, x), cost(y, x - 1))

    return cost(len(matrix) - 1, len(matrix[0]) - 1)
