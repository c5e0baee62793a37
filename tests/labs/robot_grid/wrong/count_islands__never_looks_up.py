# Input: count_islands(["#.#", "###"])
# Reference: 1
# This answer: 2

def rotate(m, turns=1):
    if turns % 4 == 0:
        return [row[:] for row in m]
    return rotate([[m[len(m) - 1 - j][i] for j in range(len(m))] for i in range(len(m[0]))], turns - 1)


def count_islands(m):
    seen = set()

    def visit(i, j):
        if not (0 <= i < len(m) and 0 <= j < len(m[0])) or m[i][j] != "#" or (i, j) in seen:
            return 0
        seen.add((i, j))
        visit(i, j - 1)
        visit(i, j + 1)
        visit(i + 1, j)
        return 1

    return sum(visit(i, j) for i in range(len(m)) for j in range(len(m[0])))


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
