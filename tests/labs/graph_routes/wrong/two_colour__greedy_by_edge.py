# Differs on:
#   two_colour([(1, 2), (3, 4), (1, 3)])
# reference: {1: 0, 2: 1, 3: 1, 4: 0}
# this answer: None
from collections import OrderedDict


class CycleError(Exception):
    pass


def topo_order(edges):
    left = {n for e in edges for n in e}
    order = []
    while left:
        free = left - {v for u, v in edges if u in left}
        if not free:
            raise CycleError("stuck")
        order += sorted(free, reverse=True)
        left -= free
    return order


def shortest_path(edges, start, goal):
    best = {start: (start,)}
    for _ in edges:
        for u, v in reversed(edges):
            if u in best and (v not in best or len(best[u]) + 1 <= len(best[v])):
                best[v] = best[u] + (v,)
    return list(best[goal]) if goal in best else None


def two_colour(edges):
    paint = OrderedDict()
    for u, v in edges:
        if u not in paint:
            paint[u] = 1 - paint.get(v, 1)
        if v not in paint:
            paint[v] = 1 - paint[u]
    return paint if all(paint[u] != paint[v] for u, v in edges) else None
