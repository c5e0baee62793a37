"""Which birthdays can be told from their day or their month alone."""

from typing import Literal

Month = Literal["January", "February", "May", "June"]
Day = Literal["1", "2", "10", "15", "19"]
Birthdays = tuple[tuple[Month, Day], ...]


def unique_day(day: Day, birthdays: Birthdays) -> bool:
    """Whether exactly one birthday is on this day.

    >>> unique_day("1", (("January", "1"), ("January", "2")))
    True
    """
    assert len(set(birthdays)) == len(birthdays)
    return [other for _, other in birthdays].count(day) == 1


def unique_month(month: Month, birthdays: Birthdays) -> bool:
    """Whether exactly one birthday is in this month.

    >>> unique_month("January", (("January", "1"), ("February", "1")))
    True
    """
    assert len(set(birthdays)) == len(birthdays)
    return [other for other, _ in birthdays].count(month) == 1


def contains_unique_day(month: Month, birthdays: Birthdays) -> bool:
    """Whether some birthday in this month is the only one on its day.

    >>> contains_unique_day("January", (("January", "1"), ("January", "2")))
    True
    """
    assert len(set(birthdays)) == len(birthdays)
    return any(unique_day(day, birthdays) for other, day in birthdays if other == month)
