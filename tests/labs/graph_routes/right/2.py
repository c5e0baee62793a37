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
    nodes = {n for e in edges for n in e}
    paint = OrderedDict()
    while len(paint) < len(nodes):
        half = [(u, v) for u, v in edges if (u in paint) != (v in paint)]
        if half:
            u, v = half[0] if half[0][0] in paint else half[0][::-1]
            paint[v] = paint[u] ^ 1
        else:
            paint[max(nodes - set(paint))] = 1
    return paint if all(paint[u] != paint[v] for u, v in edges) else None
