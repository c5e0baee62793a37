# Input: p = PickList([]); p.cross_off("nut"); p.undo()
# Reference: raises ValueError; False
# This answer: raises ValueError; True

from collections import Counter


class OutOfStock(Exception):
    pass


def restock(stock, delivery):
    totals = Counter()
    for item, amount in delivery:
        if amount <= 0:
            raise ValueError(amount)
        totals[item] += amount
    stock.update({item: stock.get(item, 0) + total for item, total in totals.items()})


def ship(stock, order):
    have, want = Counter(stock), Counter(order)
    if want - have:
        raise OutOfStock(sorted(want - have))
    stock.clear()
    stock.update(have - want)


def drop_repeats(labels):
    labels[:] = sorted(set(labels), key=labels.index)


class PickList:
    def __init__(self, items):
        self.now = list(items)
        self.before = []

    def add(self, item):
        self.before.append(self.now.copy())
        self.now.append(item)

    def cross_off(self, item):
        self.before.append(self.now.copy())
        self.now.remove(item)

    def undo(self):
        if self.before:
            self.now = self.before.pop()
            return True
        return False

    def items(self):
        return self.now.copy()
