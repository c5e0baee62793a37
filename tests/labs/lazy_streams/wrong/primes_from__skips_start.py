# Differs on:
#   next(iter(primes_from(11)))
# reference: 11
# this answer: 13
class _Primes:
    """An iterator written by hand, with plain trial division."""

    def __init__(self, first):
        self.at = max(first, 1)

    def __iter__(self):
        return self

    def __next__(self):
        while True:
            self.at += 1
            for d in range(2, self.at // 2 + 1):
                if self.at % d == 0:
                    break
            else:
                return self.at


def primes_from(start):
    return _Primes(start)


def multiples(bases):
    last = 0
    while True:
        last = min((last // b + 1) * b for b in bases)
        yield last


def windows(items, size, step=1):
    data = list(items)
    if size > len(data):
        return iter(())
    return zip(*(data[offset::step] for offset in range(size)))
