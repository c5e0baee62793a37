"""Where a number goes in a sorted sequence."""

from bisect import bisect_left


def search(x: int, seq: list[int] | tuple[int, ...]) -> int:
    """The first position at which x can be inserted so that seq stays in ascending order.

    >>> search(7, [1, 5, 10])
    2
    """
    assert list(seq) == sorted(seq)
    return bisect_left(seq, x)
