from collections import Counter
from contextlib import AbstractContextManager


class Transaction(AbstractContextManager):
    def __init__(self, stock):
        self._live, self._stack = stock, []

    def __enter__(self):
        self._stack.append({**self._live})
        return self

    def __exit__(self, *info):
        old = self._stack.pop()
        if info[0] is not None:
            for key in set(self._live) - set(old):
                self._live.pop(key)
            self._live.update(old)
        return False

    def add(self, item, n):
        if not n > 0:
            raise ValueError
        self._live[item] = n + self._live.setdefault(item, 0)


def ship(stock, order):
    want = Counter()
    for item, n in order:
        want[item] += n
    ok = all(stock.get(k, 0) >= n for k, n in want.items())
    if ok:
        stock.update({k: stock[k] - n for k, n in want.items()})
    return ok
