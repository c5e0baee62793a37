# Input: count_islands(["#.#"])
# Reference: 2
# This answer: 1

import math
from itertools import accumulate


def rotate(grid, turns=1):
    columns = [list(column) for column in zip(*grid)]
    return [
        [list(row) for row in grid],
        [column[::-1] for column in columns],
        [row[::-1] for row in grid[::-1]],
        columns[::-1],
    ][turns % 4]


def count_islands(chart):
    cells = [list(line) for line in chart]

    def sink(y, x):
        try:
            if cells[y][x] != "#":
                return 0
        except IndexError:
            return 0
        cells[y][x] = "."
        for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            sink(y + dy, x + dx)
        return 1

    return sum(sink(y, x) for y in range(len(cells)) for x in range(len(cells[0])))


def count_routes(rows, columns):
    return math.comb(rows + columns - 2, rows - 1)


def cheapest_route(tolls):
    costs = list(accumulate(tolls[0]))
    for row in tolls[1:]:
        costs[0] += row[0]
        for x in range(1, len(row)):
            costs[x] = row[x] + min(costs[x - 1], costs[x])
    return costs[-1]
