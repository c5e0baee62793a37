# Input: best(["b", "a"], 2, len)
# Reference: ['b', 'a']
# This answer: ['a', 'b']

class Busy(Exception):
    """Try later."""


def retry(f, n, wait, delay=1):
    if n < 1:
        raise ValueError("n")
    if n == 1:
        return f()
    try:
        return f()
    except Busy:
        wait(delay)
    return retry(f, n - 1, wait, min(8, delay * 2))


def best(xs, k, f):
    return [x for _, x in sorted((-f(x), x) for x in xs)][:k]


def runs(xs, f):
    if not xs:
        return []
    end = 1
    while end < len(xs) and f(xs[end]) == f(xs[0]):
        end += 1
    return [(f(xs[0]), xs[:end])] + runs(xs[end:], f)
