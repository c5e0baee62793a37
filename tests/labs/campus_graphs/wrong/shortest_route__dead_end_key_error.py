# Input: shortest_route({"a": ["b", "c"]}, "a", "c")
# Reference: ['a', 'c']
# This answer: raises KeyError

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
    queue, seen = [[src]], {src}
    while queue:
        path = queue.pop(0)
        if path[-1] == dst:
            return path
        for v in graph[path[-1]]:
            if v not in seen:
                seen.add(v)
                queue.append(path + [v])
    return None


def two_sittings(n, edges):
    colour = {}

    def paint(u, c):
        if u in colour:
            return colour[u] == c
        colour[u] = c
        return all(paint(a + b - u, 1 - c) for a, b in edges if u in (a, b))

    if all(u in colour or paint(u, 0) for u in range(n)):
        return {u for u in colour if colour[u]}
    return None
