import graphlib
import heapq
from collections import defaultdict


class CycleError(Exception):
    pass


def topo_order(edges):
    sorter = graphlib.TopologicalSorter()
    for before, after in edges:
        sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except graphlib.CycleError as e:
        raise CycleError(str(e)) from e


def shortest_path(edges, start, goal):
    out = defaultdict(set)
    for u, v in edges:
        out[u].add(v)
    heap, closed = [(0, [start])], set()
    while heap:
        cost, path = heapq.heappop(heap)
        if path[-1] == goal:
            return path
        if path[-1] not in closed:
            closed.add(path[-1])
            for v in out[path[-1]]:
                heapq.heappush(heap, (cost + 1, path + [v]))


def two_colour(edges):
    links = defaultdict(set)
    for u, v in edges:
        links[u].add(v)
        links[v].add(u)
    depth = {}
    for seed in sorted(links):
        layer, d = {seed} - depth.keys(), 0
        while layer:
            depth.update(dict.fromkeys(layer, d))
            layer = {w for n in layer for w in links[n]} - depth.keys()
            d += 1
    if any(depth[u] == depth[v] for u, v in edges):
        return None
    return {n: d % 2 for n, d in depth.items()}
