"""Values that behave like numbers. No operation changes its operands, and equal values have equal hashes."""
from dataclasses import dataclass
from itertools import zip_longest


@dataclass(frozen=True)
class Money:
    """A whole number of cents, which may be negative, in a currency. Two are equal when both parts are.

    Adding, subtracting or ordering amounts of different currencies is a ValueError.

    >>> str(Money(150, "EUR") + Money(275, "EUR"))
    '4.25 EUR'
    >>> Money(100, "USD") * 3 == Money(300, "USD")
    True
    """

    cents: int
    currency: str

    def _check(self, other):
        if self.currency != other.currency:
            raise ValueError("different currencies")

    def __add__(self, other: "Money") -> "Money":
        self._check(other)
        return Money(self.cents + other.cents, self.currency)

    def __sub__(self, other: "Money") -> "Money":
        self._check(other)
        return Money(self.cents - other.cents, self.currency)

    def __mul__(self, times: int) -> "Money":
        return Money(self.cents * times, self.currency)

    def __lt__(self, other: "Money") -> bool:
        self._check(other)
        return self.cents < other.cents

    def __str__(self) -> str:
        """Such as '0.05 EUR' or '-1234.50 USD'."""
        units, cents = divmod(abs(self.cents), 100)
        return f"{'-' if self.cents < 0 else ''}{units}.{cents:02d} {self.currency}"

    def split(self, people: int) -> list["Money"]:
        """Shares that add up to this amount and differ by at most a cent, the greater first. Fewer than one person is a ValueError."""
        assert people <= 50
        if people < 1:
            raise ValueError("nobody to share with")
        share, extra = divmod(self.cents, people)
        return [Money(share + 1 if person < extra else share, self.currency) for person in range(people)]


class Polynomial:
    """A polynomial with whole coefficients, the constant first. Zeros at the end make no difference.

    >>> p = Polynomial([1, 2])
    >>> (p * p).coefficients()
    [1, 4, 4]
    >>> p(3)
    7
    >>> p + Polynomial([0, 0, 5]) == Polynomial([1, 2, 5])
    True
    """

    def __init__(self, coefficients: list[int]) -> None:
        terms = list(coefficients)
        while terms and terms[-1] == 0:
            terms.pop()
        self._terms = tuple(terms)

    def coefficients(self) -> list[int]:
        """With no zeros at the end, so [] for the zero polynomial."""
        return list(self._terms)

    @property
    def degree(self) -> int:
        """The highest power, or -1 for the zero polynomial."""
        return len(self._terms) - 1

    def __call__(self, x: int) -> int:
        value = 0
        for term in reversed(self._terms):
            value = value * x + term
        return value

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial([a + b for a, b in zip_longest(self._terms, other._terms, fillvalue=0)])

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial([a - b for a, b in zip_longest(self._terms, other._terms, fillvalue=0)])

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        product = [0] * (len(self._terms) + len(other._terms))
        for i, a in enumerate(self._terms):
            for j, b in enumerate(other._terms):
                product[i + j] += a * b
        return Polynomial(product)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self._terms == other._terms

    def __hash__(self) -> int:
        return hash(self._terms)


def from_roots(roots: list[int]) -> Polynomial:
    """The product of (x - r) for each r in the list, repeats included. The product of nothing is 1.

    >>> from_roots([1, 2]).coefficients()
    [2, -3, 1]
    """
    assert len(roots) <= 10
    result = Polynomial([1])
    for root in roots:
        result = result * Polynomial([-root, 1])
    return result
