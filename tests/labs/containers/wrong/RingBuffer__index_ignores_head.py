# Input: r = RingBuffer(2); r.push(1); r.push(2); r.push(3); r[0]
# Reference: 2
# This answer: 3

class RingBuffer:
    def __init__(self, size):
        if size <= 0:
            raise ValueError(size)
        self.slots = [None] * size
        self.head = 0
        self.count = 0

    def push(self, value):
        dropped = self.pop() if self.is_full else None
        self.slots[(self.head + self.count) % len(self.slots)] = value
        self.count += 1
        return dropped

    def pop(self):
        if self.count == 0:
            raise IndexError
        value = self.slots[self.head]
        self.head = (self.head + 1) % len(self.slots)
        self.count -= 1
        return value

    @property
    def is_full(self):
        return self.count == len(self.slots)

    def __len__(self):
        return self.count

    def __getitem__(self, i):
        if i < 0:
            i += self.count
        if i < 0 or i >= self.count:
            raise IndexError(i)
        return self.slots[i]

    def __contains__(self, value):
        return any(self[i] == value for i in range(self.count))

    def __iter__(self):
        return iter([self[i] for i in range(self.count)])


class Polynomial:
    def __init__(self, coeffs):
        self.terms = {power: c for power, c in enumerate(coeffs) if c != 0}

    @property
    def degree(self):
        return max(self.terms, default=-1)

    @property
    def coefficients(self):
        return [self.terms.get(power, 0) for power in range(self.degree + 1)]

    def __call__(self, at):
        return sum(c * at ** power for power, c in self.terms.items())

    def __add__(self, rhs):
        top = max(self.degree, rhs.degree)
        return Polynomial([self.terms.get(p, 0) + rhs.terms.get(p, 0) for p in range(top + 1)])

    def __mul__(self, rhs):
        out = []
        for p in range(self.degree + rhs.degree + 1):
            out.append(sum(c * rhs.terms.get(p - q, 0) for q, c in self.terms.items()))
        return Polynomial(out)

    def __eq__(self, rhs):
        if not isinstance(rhs, Polynomial):
            return NotImplemented
        return self.terms == rhs.terms
