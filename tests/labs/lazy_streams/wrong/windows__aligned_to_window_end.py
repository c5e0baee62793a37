# Differs on:
#   list(windows([1, 2, 3, 4], 2, 2))
# reference: [(1, 2), (3, 4)]
# this answer: [(2, 3)]
from typing import Iterable, Iterator, List, Tuple


def primes_from(start: int) -> Iterator[int]:
    n = max(start, 2)
    while True:
        d = 2
        while d * d <= n and n % d:
            d += 1
        if d * d > n:
            yield n
        n += 1


def multiples(bases: List[int]) -> Iterator[int]:
    upcoming = list(bases)
    while True:
        least = min(upcoming)
        yield least
        upcoming = [u + b if u == least else u for u, b in zip(upcoming, bases)]


def windows(items: Iterable[int], size: int, step: int = 1) -> Iterator[Tuple[int, ...]]:
    window = []
    for seen, item in enumerate(items, 1):
        window.append(item)
        if len(window) > size:
            del window[0]
        if seen >= size and (seen - 1) % step == 0:
            yield tuple(window)
