# Input: retry(script("", "ok"), 2, print)
#   where script(...) is an action that raises or returns each of those in turn
# Reference: ''
# This answer: 'ok' (sleeps 1)

import heapq
import itertools


class Busy(Exception):
    pass


def retry(action, attempts, sleep):
    if attempts <= 0:
        raise ValueError(attempts)
    for number in range(attempts - 1):
        try:
            result = action()
        except Busy:
            result = None
        if result:
            return result
        sleep(min(2 ** number, 8))
    return action()


def best(names, count, score):
    return heapq.nlargest(min(count, len(names)), names, key=score)


def runs(numbers, label):
    return [(mark, list(group)) for mark, group in itertools.groupby(numbers, label)]
