"""Date arithmetic for a personnel office."""
import calendar
from datetime import date, timedelta
from typing import Set


def add_months(start: date, months: int) -> date:
    """The same day that many months later (earlier, if negative), or the last day of that month if it is too short.

    >>> add_months(date(2023, 3, 15), 2)
    datetime.date(2023, 5, 15)
    >>> add_months(date(2023, 1, 31), 1)
    datetime.date(2023, 2, 28)
    """
    assert 1800 <= start.year <= 2400 and -1200 <= months <= 1200
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def age_on(born: date, today: date) -> int:
    """Age in whole years. Someone born on 29 February gets older on 1 March in a common year.

    A day before the birth is a ValueError.

    >>> age_on(date(2000, 6, 15), date(2024, 1, 10))
    23
    """
    if today < born:
        raise ValueError("not born yet")
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))


def working_days(first: date, last: date, holidays: Set[date]) -> int:
    """How many days from `first` to `last`, both included, are Monday to Friday and not holidays.

    If `last` is before `first` there are none.

    >>> working_days(date(2024, 1, 1), date(2024, 1, 14), {date(2024, 1, 1)})
    9
    """
    assert (last - first).days <= 4000
    days = (first + timedelta(days=n) for n in range((last - first).days + 1))
    return sum(1 for day in days if day.weekday() < 5 and day not in holidays)


def next_payday(today: date) -> date:
    """The first payday strictly after `today`. Payday is the last Friday of each month.

    >>> next_payday(date(2024, 1, 10))
    datetime.date(2024, 1, 26)
    """
    assert 1800 <= today.year <= 2400
    day = today + timedelta(days=1)
    while day.weekday() != 4 or (day + timedelta(days=7)).month == day.month:
        day += timedelta(days=1)
    return day
