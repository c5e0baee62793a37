# Input: variance([0.0, 0.0, 1.0])
# Reference: 0.33333333333333337
# This answer: 0.3333

def median(xs):
    if len(xs) == 0:
        raise ValueError("empty list")
    left = list(xs)
    while len(left) > 2:
        left.remove(min(left))
        left.remove(max(left))
    return (left[0] + left[-1]) / 2


def variance(xs, sample=True):
    n = len(xs) - 1 if sample else len(xs)
    if n <= 0:
        raise ValueError("need more data")
    mean = sum(xs) / len(xs)
    return round(sum((x - mean) * (x - mean) for x in xs) / n, 4)


def moving_average(xs, k):
    if k < 1:
        raise ValueError("bad window")
    out = []
    total = 0.0
    for i in range(len(xs)):
        total += xs[i]
        if i >= k:
            total -= xs[i - k]
        if i >= k - 1:
            out.append(total / k)
    return out


def percentile(xs, pct):
    if len(xs) == 0:
        raise ValueError("empty list")
    if not (pct >= 0 and pct <= 100):
        raise ValueError("bad percentage")
    ys = xs[:]
    ys.sort()
    where = pct * (len(ys) - 1) / 100
    for i in range(len(ys) - 1):
        if where < i + 1:
            return ys[i] + (where - i) * (ys[i + 1] - ys[i])
    return ys[-1]
