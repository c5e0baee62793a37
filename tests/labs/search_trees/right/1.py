from dataclasses import dataclass, replace
from typing import Optional


@dataclass(frozen=True)
class Node:
    key: int
    left: Optional["Node"] = None
    right: Optional["Node"] = None


def levels(root):
    found = []

    def walk(node, depth):
        if node:
            if depth == len(found):
                found.append([])
            found[depth].append(node.key)
            walk(node.left, depth + 1)
            walk(node.right, depth + 1)

    walk(root, 0)
    return found


def is_search_tree(root, low=float("-inf"), high=float("inf")):
    if root is None:
        return True
    return low < root.key < high and is_search_tree(root.left, low, root.key) and is_search_tree(root.right, root.key, high)


def insert(root, value):
    if not root:
        return Node(value)
    if value == root.key:
        return root
    side = "left" if value < root.key else "right"
    return replace(root, **{side: insert(getattr(root, side), value)})


def pop_least(node):
    if not node.left:
        return node.key, node.right
    least, rest = pop_least(node.left)
    return least, replace(node, left=rest)


def remove(root, value):
    if not root:
        raise KeyError("not found")
    if value != root.key:
        side = "left" if value < root.key else "right"
        return replace(root, **{side: remove(getattr(root, side), value)})
    if root.left and root.right:
        least, rest = pop_least(root.right)
        return Node(least, root.left, rest)
    return root.left or root.right
