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
    if k == 0 or not xs:
        return []
    top = 0
    for i in range(len(xs)):
        if f(xs[i]) > f(xs[top]):
            top = i
    return [xs[top]] + best(xs[:top] + xs[top + 1:], k - 1, f)


def runs(xs, f):
    if not xs:
        return []
    end = 1
    while end < len(xs) and f(xs[end]) == f(xs[0]):
        end += 1
    return [(f(xs[0]), xs[:end])] + runs(xs[end:], f)
