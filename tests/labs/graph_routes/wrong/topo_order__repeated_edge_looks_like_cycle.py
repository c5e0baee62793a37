# Differs on:
#   topo_order([(1, 2), (1, 2)])
# reference: [1, 2]
# this answer: raises CycleError
from collections import deque
from typing import Dict, List, Optional, Tuple

Edges = List[Tuple[int, int]]


class CycleError(Exception):
    pass


def topo_order(edges: Edges) -> List[int]:
    waiting = {n: 0 for edge in edges for n in edge}
    for _, v in edges:
        waiting[v] += 1
    ready = deque(n for n in waiting if waiting[n] == 0)
    order = []
    while ready:
        node = ready.popleft()
        order.append(node)
        for u, v in set(edges):
            if u == node:
                waiting[v] -= 1
                if waiting[v] == 0:
                    ready.append(v)
    if len(order) < len(waiting):
        raise CycleError()
    return order


def shortest_path(edges: Edges, start: int, goal: int) -> Optional[List[int]]:
    paths = {start: [start]}
    queue = deque([start])
    while queue:
        node = queue.popleft()
        if node == goal:
            return paths[node]
        for u, v in edges:
            if u == node and v not in paths:
                paths[v] = paths[node] + [v]
                queue.append(v)
    return None


def two_colour(edges: Edges) -> Optional[Dict[int, int]]:
    near = {}
    for u, v in edges:
        near.setdefault(u, []).append(v)
        near.setdefault(v, []).append(u)
    colour = {}
    for root in near:
        if root in colour:
            continue
        colour[root] = 0
        stack = [root]
        while stack:
            node = stack.pop()
            for other in near[node]:
                if other not in colour:
                    colour[other] = 1 - colour[node]
                    stack.append(other)
                elif colour[other] == colour[node]:
                    return None
    return colour
