# Differs on:
#   t = [0.0]; r = RateLimiter(2, 10, lambda: t[0]); r.allow('a'); t[0] = 4.0; r.allow('a'); r.retry_after('a')
# reference: 6.0
# this answer: 10.0
from collections import deque
from typing import Callable


class CircuitOpen(Exception):
    pass


class RateLimiter:
    def __init__(self, limit: int, window: int, clock: Callable[[], float]) -> None:
        self._limit, self._window, self._clock = limit, window, clock
        self._hits = {}

    def _live(self, user, now):
        hits = self._hits.setdefault(user, deque())
        while hits and now - hits[0] >= self._window:
            hits.popleft()
        return hits

    def allow(self, user: str) -> bool:
        now = self._clock()
        hits = self._live(user, now)
        if len(hits) >= self._limit:
            return False
        hits.append(now)
        return True

    def retry_after(self, user: str) -> float:
        now = self._clock()
        hits = self._live(user, now)
        if len(hits) < self._limit:
            return 0.0
        return hits[-1] + self._window - now


class CircuitBreaker:
    def __init__(self, threshold: int, cooldown: float, clock: Callable[[], float]) -> None:
        self._threshold, self._cooldown, self._clock = threshold, cooldown, clock
        self._failures = 0
        self._failed_at = None

    @property
    def state(self) -> str:
        if self._failures < self._threshold:
            return "closed"
        if self._clock() - self._failed_at >= self._cooldown:
            return "half-open"
        return "open"

    def call(self, action: Callable[[], int]) -> int:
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
