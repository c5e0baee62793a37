# Input: median([1.0, 1.0, 4.0])
# Reference: 1.0
# This answer: 2.5

def median(xs):
    if not xs:
        raise ValueError("empty")
    ys = sorted(set(xs))
    return (ys[(len(ys) - 1) // 2] + ys[len(ys) // 2]) / 2


def variance(xs, sample=True):
    n = 0
    mean = 0.0
    m2 = 0.0
    for x in xs:  # Welford
        n += 1
        delta = x - mean
        mean += delta / n
        m2 += delta * (x - mean)
    if sample:
        n -= 1
    if n <= 0:
        raise ValueError("need more data")
    return m2 / n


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
