from itertools import accumulate, groupby, islice


def chunks(iterable, n):
    it = iter(iterable)
    return iter(lambda: list(islice(it, n)), [])


def runs(iterable):
    return ((k, sum(1 for _ in g)) for k, g in groupby(iterable))


def unique_by(iterable, f):
    firsts = {}
    for x in iterable:
        firsts.setdefault(f(x), x)
    yield from firsts.values()


def moving_average(iterable, n):
    sums = [0, *accumulate(iterable)]
    return map(lambda lo, hi: (hi - lo) / n, sums, sums[n:])
