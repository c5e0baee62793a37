# Input: cheapest_route([[10000, 1]])
# Reference: 10001
# This answer: 10000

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
def count_routes(height: int, width: int) -> int:
    if height == 1:
        return 1
    return sum(count_routes(height - 1, narrower) for narrower in range(1, width + 1))


def cheapest_route(matrix):
    table = [[9999] * (len(matrix[0]) + 1) for _ in range(len(matrix) + 1)]
    table[0][1] = 0
    for y, row in enumerate(matrix, 1):
        for x, toll in enumerate(row, 1):
            table[y][x] = toll + min(table[y - 1][x], table[y][x - 1])
    return table[-1][-1]
