"""Binary trees that never change. The empty tree is None."""
from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Node:
    key: int
    left: Optional["Node"] = None
    right: Optional["Node"] = None


def _in_order(tree):
    return [] if tree is None else _in_order(tree.left) + [tree.key] + _in_order(tree.right)


def levels(tree: Optional[Node]) -> list[list[int]]:
    """The keys at each depth of any tree, top to bottom and left to right. The empty tree has no levels.

    >>> levels(Node(2, Node(1), Node(4, Node(3))))
    [[2], [1, 4], [3]]
    """
    result = []
    row = [] if tree is None else [tree]
    while row:
        result.append([node.key for node in row])
        row = [child for node in row for child in (node.left, node.right) if child is not None]
    return result


def is_search_tree(tree: Optional[Node]) -> bool:
    """Whether, at every node, all keys to the left are smaller and all keys to the right are larger.

    >>> is_search_tree(Node(2, Node(1), Node(3)))
    True
    >>> is_search_tree(Node(2, Node(3)))
    False
    """
    keys = _in_order(tree)
    return all(a < b for a, b in zip(keys, keys[1:]))


def insert(tree: Optional[Node], key: int) -> Node:
    """The search tree with `key` as a new leaf, or an equal tree if it is there already. Do not rebalance.

    >>> insert(Node(2, Node(1)), 3) == Node(2, Node(1), Node(3))
    True
    """
    assert is_search_tree(tree)
    if tree is None:
        return Node(key)
    if key < tree.key:
        return Node(tree.key, insert(tree.left, key), tree.right)
    if key > tree.key:
        return Node(tree.key, tree.left, insert(tree.right, key))
    return tree


def remove(tree: Optional[Node], key: int) -> Optional[Node]:
    """The search tree without `key`. It is a KeyError if the key is not there.

    A node with one child gives way to that child. A node with two takes the next larger key, whose own node is removed.

    >>> remove(Node(2, Node(1), Node(3)), 2) == Node(3, Node(1))
    True
    """
    assert is_search_tree(tree)
    if tree is None:
        raise KeyError(key)
    if key < tree.key:
        return Node(tree.key, remove(tree.left, key), tree.right)
    if key > tree.key:
        return Node(tree.key, tree.left, remove(tree.right, key))
    if tree.left is None:
        return tree.right
    if tree.right is None:
        return tree.left
    successor = _in_order(tree.right)[0]
    return Node(successor, tree.left, remove(tree.right, successor))
