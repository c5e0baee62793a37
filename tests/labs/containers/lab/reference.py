"""Lab 6: classes that behave like Python's own, through properties and special methods."""
from typing import Iterator, List, Optional


class RingBuffer:
    """Remembers the latest `capacity` readings, oldest first.

    >>> ring = RingBuffer(2)
    >>> [ring.push(10), ring.push(20), ring.push(30)]
    [None, None, 10]
    >>> list(ring), len(ring), ring[0], ring.is_full
    ([20, 30], 2, 20, True)
    """

    def __init__(self, capacity: int) -> None:
        """A capacity below 1 is a ValueError."""
        assert capacity <= 1000
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self._capacity = capacity
        self._items: List[int] = []

    def push(self, reading: int) -> Optional[int]:
        """Adds a reading. If there was no room, drops the oldest and returns it."""
        self._items.append(reading)
        if len(self._items) > self._capacity:
            return self._items.pop(0)
        return None

    def pop(self) -> int:
        """Removes and returns the oldest reading. IndexError if there is none."""
        if not self._items:
            raise IndexError("empty buffer")
        return self._items.pop(0)

    @property
    def is_full(self) -> bool:
        """Whether the next push will drop a reading."""
        return len(self._items) == self._capacity

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> int:
        """0 is the oldest and -1 the newest. IndexError outside the readings held, as for a list."""
        if not -len(self._items) <= index < len(self._items):
            raise IndexError("no such reading")
        return self._items[index]

    def __contains__(self, reading: int) -> bool:
        return reading in self._items

    def __iter__(self) -> Iterator[int]:
        """The readings held when the iteration was asked for, oldest first."""
        return iter(list(self._items))


class Polynomial:
    """A polynomial with whole coefficients, lowest power first. It never changes once made.

    >>> p = Polynomial([1, 0, 2])
    >>> p(3), p.degree
    (19, 2)
    >>> (p + Polynomial([0, 5])).coefficients
    [1, 5, 2]
    >>> (p * Polynomial([1, 1])).coefficients
    [1, 1, 2, 2]
    """

    def __init__(self, coefficients: List[int]) -> None:
        self._c = list(coefficients)
        while self._c and self._c[-1] == 0:
            self._c.pop()

    @property
    def coefficients(self) -> List[int]:
        """Lowest power first, with no zeros at the end. The zero polynomial has none."""
        return list(self._c)

    @property
    def degree(self) -> int:
        """The highest power whose coefficient is not 0, or -1 for the zero polynomial."""
        return len(self._c) - 1

    def __call__(self, x: int) -> int:
        value = 0
        for c in reversed(self._c):
            value = value * x + c
        return value

    def __add__(self, other: "Polynomial") -> "Polynomial":
        total = [0] * max(len(self._c), len(other._c))
        for side in (self._c, other._c):
            for power, c in enumerate(side):
                total[power] += c
        return Polynomial(total)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        product = [0] * (len(self._c) + len(other._c))
        for i, a in enumerate(self._c):
            for j, b in enumerate(other._c):
                product[i + j] += a * b
        return Polynomial(product)

    def __eq__(self, other: object) -> bool:
        """Equal to a Polynomial with the same coefficients, and to nothing else."""
        return isinstance(other, Polynomial) and self._c == other._c
