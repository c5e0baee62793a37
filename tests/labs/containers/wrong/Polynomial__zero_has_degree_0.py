# Input: Polynomial([0]).degree
# Reference: -1
# This answer: 0

from collections import deque
from dataclasses import dataclass
from itertools import dropwhile, zip_longest


class BufferEmpty(IndexError):
    pass


class RingBuffer:
    __slots__ = ("_q",)

    def __init__(self, capacity: int):
        if capacity < 1:
            raise ValueError("need room for one reading")
        self._q = deque(maxlen=capacity)

    def push(self, reading):
        oldest = self._q[0] if self.is_full else None
        self._q.append(reading)
        return oldest

    def pop(self):
        if not self._q:
            raise BufferEmpty()
        return self._q.popleft()

    is_full = property(lambda self: len(self._q) == self._q.maxlen)

    def __len__(self):
        return len(self._q)

    def __getitem__(self, index):
        return tuple(self._q)[index]

    def __contains__(self, reading):
        return reading in self._q

    def __iter__(self):
        return iter(tuple(self._q))

    def __repr__(self):
        return "RingBuffer(%r)" % list(self._q)


@dataclass
class Polynomial:
    values: tuple

    def __post_init__(self):
        self.values = tuple(dropwhile(lambda c: c == 0, reversed(self.values)))[::-1]

    @property
    def coefficients(self):
        return list(self.values)

    @property
    def degree(self):
        return max(len(self.values) - 1, 0)

    def __call__(self, x):
        return sum(c * x ** n for n, c in enumerate(self.values))

    def __add__(self, other):
        return Polynomial([a + b for a, b in zip_longest(self.values, other.values, fillvalue=0)])

    def __mul__(self, other):
        result = Polynomial([])
        for shift, a in enumerate(self.values):
            result = result + Polynomial([0] * shift + [a * b for b in other.values])
        return result
