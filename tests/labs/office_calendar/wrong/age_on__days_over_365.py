# Input: age_on(date(2000, 6, 15), date(2024, 6, 14))
# Reference: 23
# This answer: 24

from datetime import date, timedelta


def is_leap(y):
    return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)


def month_length(y, m):
    if m == 2:
        return 29 if is_leap(y) else 28
    return 30 if m in (4, 6, 9, 11) else 31


def add_months(d, n):
    y, m = d.year, d.month + n
    while m > 12:
        y, m = y + 1, m - 12
    while m < 1:
        y, m = y - 1, m + 12
    return date(y, m, min(d.day, month_length(y, m)))


def age_on(birthday, when):
    if birthday > when:
        raise ValueError("in the future")
    return (when - birthday).days // 365


def working_days(a, b, off):
    count = 0
    for n in range(a.toordinal(), b.toordinal() + 1):
        d = date.fromordinal(n)
        if d.isoweekday() not in (6, 7) and d not in off:
            count += 1
    return count


def last_friday(y, m):
    d = date(y, m, 28)
    while (d + timedelta(1)).month == m:
        d += timedelta(1)
    return d - timedelta((d.weekday() - 4) % 7)


def next_payday(d):
    pay = last_friday(d.year, d.month)
    if pay > d:
        return pay
    if d.month == 12:
        return last_friday(d.year + 1, 1)
    return last_friday(d.year, d.month + 1)
