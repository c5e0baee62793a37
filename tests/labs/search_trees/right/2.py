"""No recursion at all."""
from __future__ import annotations

from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    key: int
    left: Node | None = None
    right: Node | None = None


def descend(t, k):
    path = []
    while t is not None and t.key != k:
        path.append(t)
        t = t.left if k < t.key else t.right
    return path, t


def rebuild(path, k, t):
    for up in reversed(path):
        t = Node(up.key, t, up.right) if k < up.key else Node(up.key, up.left, t)
    return t


def levels(t):
    rows, queue = {}, deque([(t, 0)])
    while queue:
        node, depth = queue.popleft()
        if node is not None:
            rows.setdefault(depth, []).append(node.key)
            queue.extend([(node.left, depth + 1), (node.right, depth + 1)])
    return list(rows.values())


def is_search_tree(t):
    stack, last = [], None
    while stack or t is not None:
        while t is not None:
            stack.append(t)
            t = t.left
        t = stack.pop()
        if last is not None and t.key <= last:
            return False
        last, t = t.key, t.right
    return True


def insert(t, k):
    path, found = descend(t, k)
    return rebuild(path, k, Node(k)) if found is None else t


def remove(t, k):
    path, found = descend(t, k)
    if found is None:
        raise KeyError(k)
    if found.left is None or found.right is None:
        return rebuild(path, k, found.left or found.right)
    spine, _ = descend(found.right, k)
    least = spine.pop()
    return rebuild(path, k, Node(least.key, found.left, rebuild(spine, k, least.right)))
