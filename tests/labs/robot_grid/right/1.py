# Everything by plain recursion.


def rotate(m, turns=1):
    if turns % 4 == 0:
        return [row[:] for row in m]
    return rotate([[m[len(m) - 1 - j][i] for j in range(len(m))] for i in range(len(m[0]))], turns - 1)


def sink(cells, i, j):
    if i < 0 or j < 0 or i >= len(cells) or j >= len(cells[0]) or cells[i][j] != "#":
        return 0
    cells[i][j] = "."
    sink(cells, i + 1, j)
    sink(cells, i - 1, j)
    sink(cells, i, j + 1)
    sink(cells, i, j - 1)
    return 1


def count_islands(m):
    cells = [list(line) for line in m]
    return sum(sink(cells, i, j) for i in range(len(m)) for j in range(len(m[0])))


def count_routes(h, w):
    if h == 1 or w == 1:
        return 1
    return count_routes(h - 1, w) + count_routes(h, w - 1)


def cheapest_route(m, i=0, j=0):
    options = []
    if i + 1 < len(m):
        options.append(cheapest_route(m, i + 1, j))
    if j + 1 < len(m[0]):
        options.append(cheapest_route(m, i, j + 1))
    return m[i][j] + (min(options) if options else 0)
