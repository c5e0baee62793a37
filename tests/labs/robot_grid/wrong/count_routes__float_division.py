# Input: count_routes(35, 35)
# Reference: 28453041475240576740
# This answer: 28453041475240574976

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
    return int(math.factorial(rows + columns - 2) / (math.factorial(rows - 1) * math.factorial(columns - 1)))


def cheapest_route(tolls):
    costs = list(accumulate(tolls[0]))
    for row in tolls[1:]:
        costs[0] += row[0]
        for x in range(1, len(row)):
            costs[x] = row[x] + min(costs[x - 1], costs[x])
    return costs[-1]
