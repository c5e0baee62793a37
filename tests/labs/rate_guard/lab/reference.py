"""Protecting a service. `clock()` gives the time in seconds and never runs backwards."""
from collections import deque
from typing import Callable


class CircuitOpen(Exception):
    pass


class RateLimiter:
    """Allow each user at most `limit` requests in any `window` seconds.

    An allowed request stops counting when it is exactly `window` seconds old.
    A refused request never counts.

    >>> r = RateLimiter(2, 10, lambda: 0.0)
    >>> r.allow("ann"), r.allow("ann"), r.allow("ann"), r.allow("bob")
    (True, True, False, True)
    >>> r.retry_after("ann")
    10.0
    """

    def __init__(self, limit: int, window: int, clock: Callable[[], float]) -> None:
        assert limit >= 1 and window >= 1
        self._limit, self._window, self._clock = limit, window, clock
        self._hits = {}

    def _live(self, user, now):
        hits = self._hits.setdefault(user, deque())
        while hits and now - hits[0] >= self._window:
            hits.popleft()
        return hits

    def allow(self, user: str) -> bool:
        """Make a request now, and say whether it is allowed."""
        now = self._clock()
        hits = self._live(user, now)
        if len(hits) >= self._limit:
            return False
        hits.append(now)
        return True

    def retry_after(self, user: str) -> float:
        """Seconds until a request would be allowed: 0 if it would be now."""
        now = self._clock()
        hits = self._live(user, now)
        if len(hits) < self._limit:
            return 0.0
        return hits[0] + self._window - now


class CircuitBreaker:
    """Stop calling a service after `threshold` failures in a row.

    The breaker is then "open". From `cooldown` seconds after the latest failure it is
    "half-open", and lets a call through: success closes it, and failure opens it again.
    Only a ConnectionError is a failure. Any other error leaves the breaker as it was.

    >>> b = CircuitBreaker(2, 5.0, lambda: 0.0)
    >>> b.call(lambda: 7)
    7
    >>> b.state
    'closed'
    """

    def __init__(self, threshold: int, cooldown: float, clock: Callable[[], float]) -> None:
        assert threshold >= 1 and cooldown > 0
        self._threshold, self._cooldown, self._clock = threshold, cooldown, clock
        self._failures = 0
        self._failed_at = None

    @property
    def state(self) -> str:
        """One of "closed", "open" and "half-open"."""
        if self._failures < self._threshold:
            return "closed"
        if self._clock() - self._failed_at >= self._cooldown:
            return "half-open"
        return "open"

    def call(self, action: Callable[[], int]) -> int:
        """Run action once and pass on its result or error. When open, raise CircuitOpen instead."""
        if self.state == "open":
            raise CircuitOpen()
        try:
            result = action()
        except ConnectionError:
            self._failures += 1
            self._failed_at = self._clock()
            raise
        self._failures = 0
        return result
