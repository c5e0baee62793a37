"""Generators. An input may be any finite iterable, even one that can be read only once."""
from typing import Callable, Iterable, Iterator, List, Tuple


def chunks(items: Iterable[int], size: int) -> Iterator[List[int]]:
    """The items in lists of `size`. The last may be shorter, but is never empty.

    >>> list(chunks([1, 2, 3, 4, 5], 2))
    [[1, 2], [3, 4], [5]]
    """
    assert 1 <= size <= 1000
    chunk = []
    for item in items:
        chunk.append(item)
        if len(chunk) == size:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def runs(items: Iterable[str]) -> Iterator[Tuple[str, int]]:
    """Each run of equal neighbours, with its length.

    >>> list(runs(["a", "a", "b", "a"]))
    [('a', 2), ('b', 1), ('a', 1)]
    """
    current, length = None, 0
    for item in items:
        if length and item != current:
            yield current, length
            length = 0
        current = item
        length += 1
    if length:
        yield current, length


def unique_by(words: Iterable[str], key: Callable[[str], int]) -> Iterator[str]:
    """The first word for each key, in the order in which they came.

    >>> list(unique_by(["to", "be", "not", "or"], len))
    ['to', 'not']
    """
    seen = set()
    for word in words:
        mark = key(word)
        if mark not in seen:
            seen.add(mark)
            yield word


def moving_average(readings: Iterable[int], width: int) -> Iterator[float]:
    """The mean of every `width` readings in a row. With fewer readings than that, there is none.

    >>> list(moving_average([2, 4, 6, 10], 2))
    [3.0, 5.0, 8.0]
    """
    assert 1 <= width <= 1000
    window = []
    for reading in readings:
        assert abs(reading) <= 10 ** 6
        window.append(reading)
        if len(window) > width:
            del window[0]
        if len(window) == width:
            yield sum(window) / width
