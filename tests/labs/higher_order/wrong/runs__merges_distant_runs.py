# Input: runs([2, 5, 6], lambda n: n % 2 == 0)
# Reference: [(True, [2]), (False, [5]), (True, [6])]
# This answer: [(True, [2, 6]), (False, [5])]

import heapq
import itertools


class Busy(Exception):
    pass


def retry(action, attempts, sleep):
    if attempts <= 0:
        raise ValueError(attempts)
    waits = itertools.chain([1, 2, 4], itertools.repeat(8))
    for left in reversed(range(attempts)):
        try:
            return action()
        except Busy:
            if not left:
                raise
            sleep(next(waits))


def best(names, count, score):
    return heapq.nlargest(min(count, len(names)), names, key=score)


def runs(numbers, label):
    groups = {}
    for number in numbers:
        groups.setdefault(label(number), []).append(number)
    return list(groups.items())
