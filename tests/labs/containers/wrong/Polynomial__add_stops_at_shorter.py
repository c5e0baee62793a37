# Input: (Polynomial([1, 2]) + Polynomial([1])).coefficients
# Reference: [2, 2]
# This answer: [2]

from collections.abc import Sequence


class RingBuffer(Sequence):
    """Keeps the whole history, and a mark where the live part begins."""

    def __init__(self, n):
        if not n > 0:
            raise ValueError("bad capacity")
        self.n, self.history, self.start = n, [], 0

    def live(self):
        return self.history[self.start:]

    def push(self, x):
        self.history = self.history + [x]
        if len(self) > self.n:
            return self.pop()

    def pop(self):
        x = self.live()[0]
        self.start += 1
        return x

    @property
    def is_full(self):
        return len(self) >= self.n

    def __len__(self):
        return len(self.live())

    def __getitem__(self, k):
        return self.live()[k]

    def __iter__(self):
        return (x for x in self.live())


def plus(a, b):
    if len(a) < len(b):
        a, b = b, a
    return [a[i] + b[i] for i in range(len(b))] + a[len(b):]


class Polynomial:
    """Keeps what it was given, and trims only when asked."""

    def __init__(self, cs):
        self.raw = cs[:]

    @property
    def degree(self):
        for i in range(len(self.raw) - 1, -1, -1):
            if self.raw[i]:
                return i
        return -1

    @property
    def coefficients(self):
        return self.raw[:self.degree + 1]

    def __call__(self, t):
        total, power = 0, 1
        for c in self.raw:
            total += c * power
            power *= t
        return total

    def __add__(self, q):
        return Polynomial([a + b for a, b in zip(self.raw, q.raw)])

    def __mul__(self, q):
        acc = []
        for c in self.raw[::-1]:
            acc = plus([0] + acc, [c * d for d in q.raw])
        return Polynomial(acc)

    def __eq__(self, q):
        return type(q) is Polynomial and self.coefficients == q.coefficients
