# Input: runs([], lambda n: n > 0)
# Reference: []
# This answer: [(None, [])]

from collections import defaultdict

LONGEST_WAIT = 8


class Busy(Exception):
    pass


def retry(job, max_tries, pause):
    failures = []
    while len(failures) < max_tries:
        if failures:
            pause(min(LONGEST_WAIT, 1 << (len(failures) - 1)))
        try:
            answer = job()
        except Busy as problem:
            failures.append(problem)
        else:
            return answer
    raise failures[-1] if failures else ValueError("max_tries must be at least 1")


def best(words, how_many, key):
    points = {word: key(word) for word in sorted(set(words))}
    buckets = defaultdict(list)
    for word in words:
        buckets[points[word]].append(word)
    ranking = []
    for value in sorted(buckets):
        ranking = buckets[value] + ranking
    return ranking[:how_many]


def runs(values, test):
    result, current, mark = [], [], None
    for value in values:
        if current and test(value) != mark:
            result.append((mark, current))
            current = []
        mark = test(value)
        current.append(value)
    result.append((mark, current))
    return result
