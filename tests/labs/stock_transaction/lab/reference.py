"""All-or-nothing changes to a shop's stock."""
from collections.abc import MutableMapping


class Transaction:
    """A context manager that changes `stock` in place, and undoes everything if its block raises.

    >>> stock = {"pen": 3}
    >>> with Transaction(stock) as t:
    ...     t.add("pen", 2)
    >>> stock
    {'pen': 5}
    """

    def __init__(self, stock: MutableMapping[str, int]) -> None:
        self._stock = stock
        self._saved = None

    def __enter__(self) -> "Transaction":
        """Remembers the stock as it is now and returns self. Blocks are never nested, but may follow one another."""
        assert self._saved is None
        self._saved = dict(self._stock)
        return self

    def __exit__(self, exc_type, exc, tb) -> bool:
        """After an error, restores the stock as it was on entry. The error is never swallowed."""
        assert self._saved is not None
        if exc_type is not None:
            self._stock.clear()
            self._stock.update(self._saved)
        self._saved = None
        return False

    def add(self, item: str, n: int) -> None:
        """Adds n of the item, at once, inside or outside a block. An n below 1 is a ValueError."""
        if n < 1:
            raise ValueError("n must be positive")
        self._stock[item] = self._stock.get(item, 0) + n


def ship(stock: MutableMapping[str, int], order: list[tuple[str, int]]) -> bool:
    """Subtracts each line of the order (positive amounts) and gives True. If stock is short, changes nothing and gives False.

    >>> ship({"pen": 3}, [("pen", 2)])
    True
    """
    assert all(n > 0 for _, n in order)
    left = dict(stock)
    for item, n in order:
        if left.get(item, 0) < n:
            return False
        left[item] -= n
    stock.update(left)
    return True
