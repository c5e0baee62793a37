"""Sorting tuples."""

from typing import Literal


def sort_age(lst: list[tuple[Literal["F", "M"], int]]) -> list[tuple[str, int]]:
    """The people, oldest first. No two have the same age.

    >>> sort_age([("M", 23), ("F", 19), ("M", 30)])
    [('M', 30), ('M', 23), ('F', 19)]
    """
    ages = [age for _, age in lst]
    assert len(set(ages)) == len(ages) and all(0 < age < 100 for age in ages)
    return sorted(lst, key=lambda person: -person[1])
