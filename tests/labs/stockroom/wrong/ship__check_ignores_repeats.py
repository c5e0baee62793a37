# Input: stock = {"nut": 1}; ship(stock, ["nut", "nut"]); stock
# Reference: raises OutOfStock; {'nut': 1}
# This answer: None; {}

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
    if any(item not in stock for item in order):
        raise OutOfStock
    for item, wanted in Counter(order).items():
        stock[item] -= wanted
        if stock[item] <= 0:
            del stock[item]


def drop_repeats(labels):
    labels[:] = sorted(set(labels), key=labels.index)


class PickList:
    def __init__(self, items):
        self.versions = [tuple(items)]

    def add(self, item):
        self.versions.append(self.versions[-1] + (item,))

    def cross_off(self, item):
        now = self.versions[-1]
        at = now.index(item)
        self.versions.append(now[:at] + now[at + 1:])

    def undo(self):
        if len(self.versions) == 1:
            return False
        del self.versions[-1]
        return True

    def items(self):
        return list(self.versions[-1])
