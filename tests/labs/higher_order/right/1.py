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
    return [(mark, list(group)) for mark, group in itertools.groupby(numbers, label)]
