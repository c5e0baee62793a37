# Input: remove(Node(2, Node(1), Node(4, Node(3))), 2)
# Reference: Node(key=3, left=Node(key=1, left=None, right=None), right=Node(key=4, left=None, right=None))
# This answer: Node(key=4, left=Node(key=1, left=None, right=None), right=Node(key=3, left=None, right=None))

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
    below = itertools.zip_longest(levels(tree.left), levels(tree.right), fillvalue=[])
    return [[tree.key]] + [a + b for a, b in below]


def is_search_tree(tree):
    return build(preorder(tree)) == tree


def insert(tree, key):
    return build(preorder(tree) + [key])


def remove(tree, key):
    if tree is None:
        raise KeyError(key)
    if key < tree.key:
        return Node(tree.key, remove(tree.left, key), tree.right)
    if key > tree.key:
        return Node(tree.key, tree.left, remove(tree.right, key))
    if tree.left and tree.right:
        return Node(tree.right.key, tree.left, remove(tree.right, tree.right.key))
    return tree.left or tree.right
