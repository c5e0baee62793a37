"""A stockroom: what to change in place, and what to copy.

A stock maps each item to how many there are. Counts are positive: an item that has run out is not a key.
"""
from collections.abc import MutableMapping


class OutOfStock(Exception):
    """There is not enough of something."""


def restock(stock: MutableMapping[str, int], delivery: list[tuple[str, int]]) -> None:
    """Adds each (item, amount) to the stock. If any amount is below 1, it is a ValueError and nothing changes.

    >>> stock = {"nut": 2}
    >>> restock(stock, [("nut", 3), ("bolt", 1)])
    >>> stock == {"nut": 5, "bolt": 1}
    True
    """
    assert all(count > 0 for count in stock.values())
    if any(amount < 1 for _, amount in delivery):
        raise ValueError("amounts must be positive")
    for item, amount in delivery:
        stock[item] = stock.get(item, 0) + amount


def ship(stock: MutableMapping[str, int], order: list[str]) -> None:
    """Takes one from the stock for each entry of the order. If that cannot be done in full, raises OutOfStock and takes nothing.

    >>> stock = {"nut": 3, "bolt": 1}
    >>> ship(stock, ["nut", "bolt", "nut"])
    >>> stock
    {'nut': 1}
    """
    assert all(count > 0 for count in stock.values())
    for item in order:
        if order.count(item) > stock.get(item, 0):
            raise OutOfStock(item)
    for item in order:
        stock[item] -= 1
        if stock[item] == 0:
            del stock[item]


def drop_repeats(labels: list[str]) -> None:
    """Changes the list in place, so that only the first of each label is left, in the same order.

    >>> labels = ["b", "a", "b", "c"]
    >>> drop_repeats(labels)
    >>> labels
    ['b', 'a', 'c']
    """
    labels[:] = dict.fromkeys(labels)


class PickList:
    """Items to fetch, in order, with undo. It never shares a list with its caller, in either direction.

    >>> picks = PickList(["nut"])
    >>> picks.add("bolt")
    >>> picks.cross_off("nut")
    >>> picks.items()
    ['bolt']
    >>> picks.undo()
    True
    >>> picks.items()
    ['nut', 'bolt']
    """

    def __init__(self, items: list[str]) -> None:
        self._items = list(items)
        self._past = []

    def add(self, item: str) -> None:
        """Puts the item at the end, even if it is on the list already."""
        self._past.append(list(self._items))
        self._items.append(item)

    def cross_off(self, item: str) -> None:
        """Removes the first such item. If there is none, it is a ValueError, and does not count as a change."""
        if item not in self._items:
            raise ValueError(item)
        self._past.append(list(self._items))
        self._items.remove(item)

    def undo(self) -> bool:
        """Takes back the latest change that has not been taken back, and says whether there was one."""
        if not self._past:
            return False
        self._items = self._past.pop()
        return True

    def items(self) -> list[str]:
        """What is on the list now."""
        return list(self._items)
