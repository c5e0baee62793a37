# Input: percentile([0.0, 8.0], 25.0)
# Reference: 2.0
# This answer: 4.0

import math
import statistics


def median(readings):
    return statistics.median(readings)  # StatisticsError is a ValueError


def variance(readings, sample=True):
    return statistics.variance(readings) if sample else statistics.pvariance(readings)


def moving_average(readings, window):
    if window <= 0:
        raise ValueError(window)
    return [statistics.fmean(readings[end - window:end]) for end in range(window, len(readings) + 1)]


def percentile(readings, p):
    if not readings or not 0 <= p <= 100:
        raise ValueError(p)
    data = sorted(readings)
    at = p / 100 * (len(data) - 1)
    return (data[math.floor(at)] + data[math.ceil(at)]) / 2
