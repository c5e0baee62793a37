# Input: retry(script(KeyError, "ok"), 2, print)
#   where script(...) is an action that raises or returns each of those in turn
# Reference: raises KeyError
# This answer: 'ok' (sleeps 1)

import heapq
import itertools


class Busy(Exception):
    pass


def retry(action, attempts, sleep):
    if attempts <= 0:
        raise ValueError(attempts)
    for number in range(attempts):
        try:
            return action()
        except Exception:
            if number == attempts - 1:
                raise
            sleep(min(2 ** number, 8))


def best(names, count, score):
    return heapq.nlargest(min(count, len(names)), names, key=score)


def runs(numbers, label):
    return [(mark, list(group)) for mark, group in itertools.groupby(numbers, label)]
