import heapq
from itertools import count, groupby


def primes_from(start):
    # A sieve, one block at a time.
    low = start if start > 2 else 2
    while True:
        high = low + 256
        composite = set()
        for d in range(2, int(high ** 0.5) + 1):
            composite.update(range(max(d * d, -(-low // d) * d), high, d))
        yield from (k for k in range(low, high) if k not in composite)
        low = high


def multiples(bases):
    for value, _ in groupby(heapq.merge(*[count(b, b) for b in bases])):
        yield value


def windows(items, size, step=1):
    buffer, skip = [], 0
    for x in items:
        if skip:
            skip -= 1
            continue
        buffer.append(x)
        if len(buffer) == size:
            yield tuple(buffer)
            buffer = buffer[step:]
            skip = max(0, step - size)
