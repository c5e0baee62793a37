"""Sets of integers. No function changes its arguments."""


def runs(numbers: set[int]) -> list[tuple[int, int]]:
    """The maximal runs of consecutive numbers, as (first, last), ascending.

    >>> runs({1, 2, 3, 5})
    [(1, 3), (5, 5)]
    """
    return list(zip(sorted(n for n in numbers if n - 1 not in numbers), sorted(n for n in numbers if n + 1 not in numbers)))


def in_exactly_one(groups: list[set[int]]) -> set[int]:
    """The numbers that are in exactly one of the sets.

    >>> in_exactly_one([{1, 2}, {2, 3}]) == {1, 3}
    True
    """
    return {n for g in groups for n in g if sum(n in h for h in groups) == 1}


def has_pair(numbers: set[int], target: int) -> bool:
    """Whether two different members add up to the target.

    >>> has_pair({1, 4, 6}, 10)
    True
    """
    return any(target - n in numbers and 2 * n != target for n in numbers)
