# Input: Polynomial([1, 0]) == Polynomial([1])
# Reference: True
# This answer: False

import operator
from functools import reduce


class Money:
    __slots__ = ("_pair",)

    def __init__(self, cents, currency):
        self._pair = (cents, currency)

    cents = property(lambda self: self._pair[0])
    currency = property(lambda self: self._pair[1])

    def _apply(self, op, that):
        if self.currency != that.currency:
            raise ValueError(f"{self.currency} and {that.currency} do not mix")
        return op(self.cents, that.cents)

    def __add__(self, that):
        return Money(self._apply(operator.add, that), self.currency)

    def __sub__(self, that):
        return Money(self._apply(operator.sub, that), self.currency)

    def __lt__(self, that):
        return self._apply(operator.lt, that)

    def __mul__(self, k):
        return Money(self.cents * k, self.currency)

    def __eq__(self, that):
        return type(that) is Money and self._pair == that._pair

    def __hash__(self):
        return hash(self._pair)

    def __str__(self):
        size = abs(self.cents)
        return "{}{}.{}{} {}".format("-" * (self.cents < 0), size // 100, size // 10 % 10, size % 10, self.currency)

    def split(self, parts):
        if parts < 1:
            raise ValueError
        shares = [self.cents // parts] * parts
        for i in range(self.cents - sum(shares)):
            shares[i] += 1
        return [Money(share, self.currency) for share in shares]


class Polynomial:
    """Keeps the list as it was given, and trims it only when asked."""

    def __init__(self, numbers):
        self._raw = numbers[:]

    def _at(self, i):
        return self._raw[i] if i < len(self._raw) else 0

    def _pointwise(self, op, that):
        return Polynomial([op(self._at(i), that._at(i)) for i in range(max(self.degree, that.degree) + 1)])

    @property
    def degree(self):
        top = len(self._raw) - 1
        while top >= 0 and not self._raw[top]:
            top -= 1
        return top

    def coefficients(self):
        return self._raw[:self.degree + 1]

    def __call__(self, point):
        return reduce(lambda total, c: total * point + c, self._raw[::-1], 0)

    def __add__(self, that):
        return self._pointwise(operator.add, that)

    def __sub__(self, that):
        return self._pointwise(operator.sub, that)

    def __mul__(self, that):
        powers = range(self.degree + that.degree + 1)
        return Polynomial([sum(self._at(i) * that._at(k - i) for i in range(k + 1)) for k in powers])

    def __eq__(self, that):
        return isinstance(that, Polynomial) and self._raw == that._raw

    def __hash__(self):
        return hash(self(31))

    def __repr__(self):
        return f"Polynomial({self.coefficients()})"


def from_roots(zeros):
    return reduce(operator.mul, (Polynomial([-z, 1]) for z in zeros), Polynomial([1]))
