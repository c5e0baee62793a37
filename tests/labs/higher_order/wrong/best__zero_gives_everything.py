# Input: best(["a"], 0, len)
# Reference: []
# This answer: ['a']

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
    rising = sorted(reversed(words), key=key)
    return rising[-how_many:][::-1]


def runs(values, test):
    marks = [test(value) for value in values]
    starts = [i for i in range(len(marks)) if i == 0 or marks[i] != marks[i - 1]]
    return [(marks[a], values[a:b]) for a, b in zip(starts, starts[1:] + [len(values)])]
