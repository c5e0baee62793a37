"""Summaries of a weather station's readings. Readings lie between -10000 and 10000. Do not round any result."""


def _sane(readings):
    return all(-10000 <= reading <= 10000 for reading in readings)


def median(readings: list[float]) -> float:
    """The middle reading by size, or the mean of the middle two. No readings is a ValueError.

    >>> median([3.0, 1.0, 2.0])
    2.0
    """
    assert _sane(readings)
    if not readings:
        raise ValueError("no readings")
    ordered = sorted(readings)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def variance(readings: list[float], sample: bool = True) -> float:
    """The sum of squared distances from the mean, over n - 1 for a sample and over n otherwise.

    It is a ValueError if that divisor is not positive.

    >>> variance([1.0, 2.0, 3.0])
    1.0
    """
    assert _sane(readings)
    divisor = len(readings) - 1 if sample else len(readings)
    if divisor < 1:
        raise ValueError("too few readings")
    mean = sum(readings) / len(readings)
    return sum((reading - mean) ** 2 for reading in readings) / divisor


def moving_average(readings: list[float], window: int) -> list[float]:
    """The mean of each run of exactly `window` neighbours, from left to right. A window below 1 is a ValueError.

    >>> moving_average([1.0, 3.0, 5.0, 9.0], 2)
    [2.0, 4.0, 7.0]
    """
    assert _sane(readings)
    if window < 1:
        raise ValueError("window must be positive")
    return [sum(readings[start:start + window]) / window for start in range(len(readings) - window + 1)]


def percentile(readings: list[float], p: float) -> float:
    """The value at position p / 100 * (n - 1) of the sorted readings, on a straight line between neighbours.

    No readings, or a p outside 0 to 100 inclusive, is a ValueError.

    >>> percentile([10.0, 30.0, 20.0], 25.0)
    15.0
    """
    assert _sane(readings)
    if not readings or not 0 <= p <= 100:
        raise ValueError("no such percentile")
    ordered = sorted(readings)
    position = p / 100 * (len(ordered) - 1)
    below = int(position)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * (position - below)
