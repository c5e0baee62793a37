class Money:
    def __init__(self, cents, currency):
        self.cents = cents
        self.currency = currency

    def __eq__(self, other):
        if not isinstance(other, Money):
            return NotImplemented
        return self.cents == other.cents and self.currency == other.currency

    def __hash__(self):
        return hash((self.currency, self.cents))

    def __add__(self, other):
        if self.currency != other.currency:
            raise ValueError("currency mismatch")
        return Money(self.cents + other.cents, self.currency)

    def __sub__(self, other):
        return self + other * -1

    def __mul__(self, n):
        return Money(n * self.cents, self.currency)

    def __lt__(self, other):
        return (self - other).cents < 0

    def __str__(self):
        digits = str(abs(self.cents)).zfill(3)
        sign = "-" if self.cents < 0 else ""
        return sign + digits[:-2] + "." + digits[-2:] + " " + self.currency

    def split(self, n):
        if n <= 0:
            raise ValueError("n must be positive")
        return [Money((self.cents + i) // n, self.currency) for i in reversed(range(n))]


class Polynomial:
    """Sparse: a dict from each power to its coefficient."""

    def __init__(self, coeffs):
        self.terms = {power: c for power, c in enumerate(coeffs) if c != 0}

    @property
    def degree(self):
        return max(self.terms, default=-1)

    def coefficients(self):
        return [self.terms.get(power, 0) for power in range(self.degree + 1)]

    def __call__(self, x):
        return sum(c * x ** power for power, c in self.terms.items())

    def __add__(self, other):
        size = max(self.degree, other.degree) + 1
        return Polynomial([self.terms.get(i, 0) + other.terms.get(i, 0) for i in range(size)])

    def __sub__(self, other):
        return self + other * Polynomial([-1])

    def __mul__(self, other):
        size = self.degree + other.degree + 1
        return Polynomial([sum(c * other.terms.get(k - i, 0) for i, c in self.terms.items()) for k in range(size)])

    def __eq__(self, other):
        if not isinstance(other, Polynomial):
            return NotImplemented
        return self.terms == other.terms

    def __hash__(self):
        return hash(frozenset(self.terms.items()))


def from_roots(rs):
    coeffs = [1]
    for r in rs:
        coeffs = [up - r * same for up, same in zip([0] + coeffs, coeffs + [0])]
    return Polynomial(coeffs)
