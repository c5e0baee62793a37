# Input: rotate([[1, 2]], -1)
# Reference: [[2], [1]]
# This answer: [[1, 2]]

import math
from itertools import accumulate


def rotate(grid, turns=1):
    result = [row[:] for row in grid]
    if turns > 3:
        turns %= 4
    for _ in range(turns):
        result = [list(column) for column in zip(*result[::-1])]
    return result


def count_islands(chart):
    parent = {}

    def root(cell):
        while parent[cell] != cell:
            cell = parent[cell]
        return cell

    for y, line in enumerate(chart):
        for x, mark in enumerate(line):
            if mark == "#":
                parent[y, x] = y, x
                for other in parent.keys() & {(y - 1, x), (y, x - 1)}:
                    parent[root(other)] = y, x
    return sum(cell == above for cell, above in parent.items())


def count_routes(rows, columns):
    return math.comb(rows + columns - 2, rows - 1)


def cheapest_route(tolls):
    costs = list(accumulate(tolls[0]))
    for row in tolls[1:]:
        costs[0] += row[0]
        for x in range(1, len(row)):
            costs[x] = row[x] + min(costs[x - 1], costs[x])
    return costs[-1]
