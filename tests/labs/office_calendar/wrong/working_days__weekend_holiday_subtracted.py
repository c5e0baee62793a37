# Input: working_days(date(2024, 1, 1), date(2024, 1, 7), {date(2024, 1, 6)})
# Reference: 5
# This answer: 4

import calendar
import datetime as dt
from datetime import date


def add_months(start, months):
    index = start.month - 1 + months
    year, month = start.year + index // 12, index % 12 + 1
    for day in range(start.day, 0, -1):
        try:
            return start.replace(year=year, month=month, day=day)
        except ValueError:
            continue


def age_on(born, today):
    def stamp(d):
        return d.year * 10000 + d.month * 100 + d.day

    gap = stamp(today) - stamp(born)
    if gap < 0:
        raise ValueError
    return gap // 10000


def working_days(first, last, holidays):
    if last < first:
        return 0
    weeks, extra = divmod((last - first).days + 1, 7)
    weekdays = 5 * weeks + sum((first.weekday() + i) % 7 < 5 for i in range(extra))
    return weekdays - len([h for h in holidays if first <= h <= last])


def next_payday(today):
    for year in (today.year, today.year + 1):
        for month in range(1, 13):
            day = max(week[calendar.FRIDAY] for week in calendar.monthcalendar(year, month))
            if dt.date(year, month, day) > today:
                return dt.date(year, month, day)
