# Input: retry(script(Busy), 1, print)
#   where script(...) is an action that raises or returns each of those in turn
# Reference: raises Busy
# This answer: raises Busy (sleeps 1)

from collections import defaultdict

LONGEST_WAIT = 8


class Busy(Exception):
    pass


def retry(job, max_tries, pause):
    if max_tries < 1:
        raise ValueError("max_tries must be at least 1")
    delay = 1
    for _ in range(max_tries):
        try:
            return job()
        except Busy:
            pause(delay)
            delay = min(delay * 2, LONGEST_WAIT)
    raise Busy("gave up")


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
    marks = [test(value) for value in values]
    starts = [i for i in range(len(marks)) if i == 0 or marks[i] != marks[i - 1]]
    return [(marks[a], values[a:b]) for a, b in zip(starts, starts[1:] + [len(values)])]
