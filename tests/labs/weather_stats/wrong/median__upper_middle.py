# Input: median([1.0, 2.0])
# Reference: 1.5
# This answer: 2.0

import math
import statistics


def median(readings):
    if not readings:
        raise ValueError("empty")
    return sorted(readings)[len(readings) // 2]


def variance(readings, sample=True):
    return statistics.variance(readings) if sample else statistics.pvariance(readings)


def moving_average(readings, window):
    if window <= 0:
        raise ValueError(window)
    return [statistics.fmean(readings[end - window:end]) for end in range(window, len(readings) + 1)]


def percentile(readings, p):
    if not (readings and 0 <= p <= 100):
        raise ValueError(p)
    data = sorted(readings)
    part, whole = math.modf((len(data) - 1) * p / 100)
    if part == 0:
        return data[int(whole)]
    return (1 - part) * data[int(whole)] + part * data[int(whole) + 1]
