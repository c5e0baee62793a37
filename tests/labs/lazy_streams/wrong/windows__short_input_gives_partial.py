# Differs on:
#   list(windows([1], 2))
# reference: []
# this answer: [(1,)]
from itertools import count
from math import isqrt


def _is_prime(k):
    return k > 1 and all(k % d for d in range(2, isqrt(k) + 1))


def primes_from(low):
    return filter(_is_prime, count(max(low, 0)))


def multiples(numbers):
    numbers = tuple(numbers)
    return (k for k in count(1) if any(k % b == 0 for b in numbers))


def windows(source, n, step=1):
    data = tuple(source)
    return [data[i:i + n] for i in range(0, max(1, len(data) - n + 1), step) if data]
