"""Graphs as lists of edges. Edges may repeat, and may join a node to itself.
Where several answers are right, give any one of them."""
from collections import deque
from typing import Dict, List, Optional, Tuple

Edges = List[Tuple[int, int]]


class CycleError(Exception):
    pass


def topo_order(edges: Edges) -> List[int]:
    """List each node of the edges once, with u before v for every edge (u, v).
    Raise CycleError if that cannot be done.

    >>> topo_order([(2, 3), (1, 2)])
    [1, 2, 3]
    """
    waiting = {n: 0 for edge in edges for n in edge}
    for _, v in edges:
        waiting[v] += 1
    ready = deque(n for n in waiting if waiting[n] == 0)
    order = []
    while ready:
        node = ready.popleft()
        order.append(node)
        for u, v in edges:
            if u == node:
                waiting[v] -= 1
                if waiting[v] == 0:
                    ready.append(v)
    if len(order) < len(waiting):
        raise CycleError()
    return order


def shortest_path(edges: Edges, start: int, goal: int) -> Optional[List[int]]:
    """A list of nodes from start to goal along the fewest one-way edges, or None.
    Any node reaches itself, even one that is in no edge.

    >>> shortest_path([(1, 2), (2, 3), (3, 4), (2, 4)], 1, 4)
    [1, 2, 4]
    """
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
    """Give each node of the edges colour 0 or 1, so that the ends of every edge differ.
    Return None if that cannot be done.

    >>> c = two_colour([(1, 2), (2, 3)])
    >>> c[1] == c[3] != c[2]
    True
    >>> two_colour([(1, 2), (2, 3), (3, 1)])
    """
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
