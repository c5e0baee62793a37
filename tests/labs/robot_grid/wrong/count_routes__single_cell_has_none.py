# Input: count_routes(1, 1)
# Reference: 1
# This answer: 0

from functools import lru_cache
from typing import List


def rotate(matrix: List[List[int]], turns: int = 1) -> List[List[int]]:
    cells = {(y, x): value for y, row in enumerate(matrix) for x, value in enumerate(row)}
    for _ in range(-turns % 4):
        cells = {(-x, y): value for (y, x), value in cells.items()}
    ys, xs = sorted({y for y, _ in cells}), sorted({x for _, x in cells})
    return [[cells[y, x] for x in xs] for y in ys]


def count_islands(picture: List[str]) -> int:
    islands = []
    for y, line in enumerate(picture):
        for x in (x for x, char in enumerate(line) if char == "#"):
            touching = [island for island in islands if (y - 1, x) in island or (y, x - 1) in island]
            islands = [island for island in islands if island not in touching] + [{(y, x)}.union(*touching)]
    return len(islands)


@lru_cache(maxsize=None)
def count_routes(height, width):
    if height == 1 and width == 1:
        return 0
    if height == 1 or width == 1:
        return 1
    return count_routes(height - 1, width) + count_routes(height, width - 1)


def cheapest_route(matrix: List[List[int]]) -> int:
    @lru_cache(maxsize=None)
    def cost(y, x):
        if y < 0 or x < 0:
            return float("inf")
        if y == x == 0:
            return matrix[0][0]
        return matrix[y][x] + min(cost(y - 1, x), cost(y, x - 1))

    return cost(len(matrix) - 1, len(matrix[0]) - 1)
