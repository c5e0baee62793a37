# Input: levels(Node(2, Node(1)))
# Reference: [[2], [1]]
# This answer: [[2]]

import dataclasses
import itertools
import typing


@dataclasses.dataclass(frozen=True)
class Node:
    key: int
    left: typing.Optional["Node"] = None
    right: typing.Optional["Node"] = None


def preorder(tree):
    return [tree.key, *preorder(tree.left), *preorder(tree.right)] if tree else []


def build(keys):
    if not keys:
        return None
    return Node(keys[0], build([k for k in keys if k < keys[0]]), build([k for k in keys if k > keys[0]]))


def levels(tree):
    if tree is None:
        return []
    return [[tree.key]] + [a + b for a, b in zip(levels(tree.left), levels(tree.right))]


def is_search_tree(tree):
    return build(preorder(tree)) == tree


def insert(tree, key):
    return build(preorder(tree) + [key])


def remove(tree, key):
    keys = preorder(tree)
    if key not in keys:
        raise KeyError(key)
    node = tree
    while node.key != key:
        node = node.left if key < node.key else node.right
    if node.left and node.right:
        keys.insert(keys.index(key), min(preorder(node.right)))
    keys.remove(key)
    return build(keys)
