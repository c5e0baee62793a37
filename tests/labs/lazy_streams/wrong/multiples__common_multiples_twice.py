# Differs on:
#   list(islice(multiples([2, 3]), 6))
# reference: [2, 3, 4, 6, 8, 9]
# this answer: [2, 3, 4, 6, 6, 8]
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
        i = upcoming.index(least)
        upcoming[i] += bases[i]


def windows(items: Iterable[int], size: int, step: int = 1) -> Iterator[Tuple[int, ...]]:
    window = []
    for seen, item in enumerate(items, 1):
        window.append(item)
        if len(window) > size:
            del window[0]
        if seen >= size and (seen - size) % step == 0:
            yield tuple(window)
