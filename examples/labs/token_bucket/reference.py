"""A rate limiter, and how long to wait after it has refused."""


class TokenBucket:
    """Holds up to `capacity` tokens, starts full at time 0, and gains `rate` tokens each second.

    >>> bucket = TokenBucket(2, 1)
    >>> [bucket.take(0), bucket.take(0), bucket.take(0)]
    [True, True, False]
    """

    def __init__(self, capacity: int, rate: int) -> None:
        """A capacity or a rate below 1 is a ValueError."""
        if capacity < 1 or rate < 1:
            raise ValueError("capacity and rate must be positive")
        self._capacity, self._rate, self._tokens, self._time = capacity, rate, capacity, 0

    def take(self, now: int, cost: int = 1) -> bool:
        """Takes `cost` tokens if there are that many, and otherwise none.

        Time never runs backwards, and cost is positive.
        """
        assert now >= self._time and cost > 0
        self._tokens = min(self._capacity, self._tokens + (now - self._time) * self._rate)
        self._time = now
        if self._tokens < cost:
            return False
        self._tokens -= cost
        return True


def backoff(attempts: int, first: int, most: int = 60) -> list[int]:
    """The waits between that many attempts. Each is twice the one before, but never over `most`.

    >>> backoff(4, 1)
    [1, 2, 4]
    """
    assert 1 <= attempts <= 100 and first >= 1 and most >= 1
    return [min(first * 2**number, most) for number in range(attempts - 1)]
