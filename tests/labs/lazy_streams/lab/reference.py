"""Generators. The first two never end."""
from typing import Iterable, Iterator, List, Tuple


def primes_from(start: int) -> Iterator[int]:
    """Every prime that is at least `start`, in order, for ever.

    >>> from itertools import islice
    >>> list(islice(primes_from(10), 4))
    [11, 13, 17, 19]
    """
    assert start <= 100000
    n = max(start, 2)
    while True:
        d = 2
        while d * d <= n and n % d:
            d += 1
        if d * d > n:
            yield n
        n += 1


def multiples(bases: List[int]) -> Iterator[int]:
    """Every positive multiple of any of the bases, in order, once each, for ever.

    >>> from itertools import islice
    >>> list(islice(multiples([3, 5]), 5))
    [3, 5, 6, 9, 10]
    """
    assert bases and all(1 <= b <= 100 for b in bases)
    upcoming = list(bases)
    while True:
        least = min(upcoming)
        yield least
        upcoming = [u + b if u == least else u for u, b in zip(upcoming, bases)]


def windows(items: Iterable[int], size: int, step: int = 1) -> Iterator[Tuple[int, ...]]:
    """Tuples of `size` consecutive items, starting at positions 0, step, 2 * step, ...
    Only full windows are given. `items` is finite, but may be readable only once.

    >>> list(windows([1, 2, 3, 4], 2))
    [(1, 2), (2, 3), (3, 4)]
    >>> list(windows([1, 2, 3, 4, 5], 3, 2))
    [(1, 2, 3), (3, 4, 5)]
    """
    assert size >= 1 and step >= 1
    window = []
    for seen, item in enumerate(items, 1):
        window.append(item)
        if len(window) > size:
            del window[0]
        if seen >= size and (seen - size) % step == 0:
            yield tuple(window)
