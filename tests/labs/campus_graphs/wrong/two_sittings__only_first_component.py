# Input: two_sittings(3, [(1, 2)])
# Reference: {0, 1}
# This answer: {0}

class CycleError(Exception):
    pass


def course_order(n, edges):
    state, finished = {}, []

    def visit(u):
        if state.get(u) == "open":
            raise CycleError(u)
        if u not in state:
            state[u] = "open"
            for a, b in edges:
                if a == u:
                    visit(b)
            state[u] = "done"
            finished.append(u)

    for u in range(n):
        visit(u)
    return finished[::-1]


def shortest_route(graph, src, dst):
    def search(path, left):
        if path[-1] == dst:
            return path
        if left:
            for v in reversed(graph.get(path[-1], [])):
                found = v not in path and search(path + [v], left - 1)
                if found:
                    return found
        return None

    for limit in range(len(graph) + 1):  # iterative deepening: slow, but needs little memory
        path = search([src], limit)
        if path:
            return path
    return None


def two_sittings(n, edges):
    colour = {}

    def paint(u, c):
        if u in colour:
            return colour[u] == c
        colour[u] = c
        return all(paint(a + b - u, 1 - c) for a, b in edges if u in (a, b))

    if n and not paint(0, 1):
        return None
    return {u for u in colour if colour[u]}
