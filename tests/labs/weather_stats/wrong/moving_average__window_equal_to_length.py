# Input: moving_average([1.0, 3.0], 2)
# Reference: [2.0]
# This answer: []

import math
import statistics


def median(readings):
    return statistics.median(readings)  # StatisticsError is a ValueError


def variance(readings, sample=True):
    return statistics.variance(readings) if sample else statistics.pvariance(readings)


def moving_average(readings, window):
    if window < 1:
        raise ValueError(window)
    if window >= len(readings):
        return []
    return [statistics.fmean(readings[i:i + window]) for i in range(len(readings) - window + 1)]


def percentile(readings, p):
    if not (readings and 0 <= p <= 100):
        raise ValueError(p)
    data = sorted(readings)
    part, whole = math.modf((len(data) - 1) * p / 100)
    if part == 0:
        return data[int(whole)]
    return (1 - part) * data[int(whole)] + part * data[int(whole) + 1]
