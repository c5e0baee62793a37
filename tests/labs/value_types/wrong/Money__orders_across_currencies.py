# Input: Money(1, "EUR") < Money(2, "USD")
# Reference: raises ValueError
# This answer: True

import math
from dataclasses import dataclass, replace
from functools import total_ordering
from itertools import combinations


@total_ordering
@dataclass(frozen=True)
class Money:
    cents: int
    currency: str

    def _cents_of(self, rhs):
        if rhs.currency == self.currency:
            return rhs.cents
        raise ValueError(rhs.currency)

    def __add__(self, rhs):
        return replace(self, cents=self.cents + self._cents_of(rhs))

    def __sub__(self, rhs):
        return replace(self, cents=self.cents - self._cents_of(rhs))

    def __mul__(self, factor):
        return replace(self, cents=self.cents * factor)

    __rmul__ = __mul__

    def __lt__(self, rhs):
        return self.cents < rhs.cents

    def __str__(self):
        if self.cents < 0:
            return "-" + str(self * -1)
        return "%d.%02d %s" % (self.cents // 100, self.cents % 100, self.currency)

    def split(self, ways):
        if ways < 1:
            raise ValueError(ways)
        first = replace(self, cents=-(-self.cents // ways))
        return [first] if ways == 1 else [first] + (self - first).split(ways - 1)


@dataclass(frozen=True)
class Polynomial:
    values: tuple

    def __post_init__(self):
        end = max((i + 1 for i, value in enumerate(self.values) if value), default=0)
        object.__setattr__(self, "values", tuple(self.values[:end]))

    def coefficients(self):
        return [*self.values]

    @property
    def degree(self):
        return len(self.values) - 1

    def __call__(self, at):
        return sum(value * at ** i for i, value in enumerate(self.values))

    def __neg__(self):
        return Polynomial([-value for value in self.values])

    def __add__(self, rhs):
        short, long = sorted((self.values, rhs.values), key=len)
        return Polynomial([a + b for a, b in zip(short, long)] + list(long[len(short):]))

    def __sub__(self, rhs):
        return self + -rhs

    def __mul__(self, rhs):
        rows = (Polynomial([0] * i + [a * b for b in rhs.values]) for i, a in enumerate(self.values))
        return sum(rows, Polynomial([]))


def from_roots(roots):
    # Vieta's formulas
    return Polynomial([(-1) ** k * sum(map(math.prod, combinations(roots, k))) for k in range(len(roots), -1, -1)])
