"""A robot on a grid. A grid is a list of rows of equal length, with at least one cell.

Plain recursion is fine for the last two steps. We will make it fast next week.
"""


def _is_grid(grid):
    return len(grid) > 0 and len(grid[0]) > 0 and all(len(row) == len(grid[0]) for row in grid)


def rotate(grid: list[list[int]], turns: int = 1) -> list[list[int]]:
    """The grid after that many quarter turns clockwise. Negative turns go the other way.

    >>> rotate([[1, 2, 3], [4, 5, 6]])
    [[4, 1], [5, 2], [6, 3]]
    """
    assert _is_grid(grid)
    result = [list(row) for row in grid]
    for _ in range(turns % 4):
        result = [list(column) for column in zip(*reversed(result))]
    return result


def count_islands(chart: list[str]) -> int:
    """How many groups of '#' there are. Cells join by their sides, not their corners. Any other character is water.

    >>> count_islands(["##..", "#..#", "...#"])
    2
    """
    assert _is_grid(chart)
    land = {(r, c) for r, row in enumerate(chart) for c, cell in enumerate(row) if cell == "#"}
    islands = 0
    while land:
        islands += 1
        stack = [land.pop()]
        while stack:
            r, c = stack.pop()
            for near in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                if near in land:
                    land.remove(near)
                    stack.append(near)
    return islands


def count_routes(rows: int, columns: int) -> int:
    """In how many ways the robot can go from the top left cell to the bottom right one, by steps right and down.

    >>> count_routes(3, 3)
    6
    >>> count_routes(4, 6)
    56
    """
    assert 1 <= rows <= 40 and 1 <= columns <= 40
    ways = [1] * columns
    for _ in range(rows - 1):
        for column in range(1, columns):
            ways[column] += ways[column - 1]
    return ways[-1]


def cheapest_route(tolls: list[list[int]]) -> int:
    """The least total of the cells on such a route, both ends included. A toll may be zero or negative.

    >>> cheapest_route([[1, 2, 5], [4, 1, 3], [6, 2, 1]])
    7
    """
    assert _is_grid(tolls)
    best = {}
    for r, row in enumerate(tolls):
        for c, toll in enumerate(row):
            before = [best[cell] for cell in ((r - 1, c), (r, c - 1)) if cell in best]
            best[r, c] = toll + min(before, default=0)
    return best[len(tolls) - 1, len(tolls[0]) - 1]
