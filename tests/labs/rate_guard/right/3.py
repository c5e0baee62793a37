from bisect import bisect_right
from contextlib import contextmanager


class CircuitOpen(Exception):
    pass


class RateLimiter:
    def __init__(self, limit, window, clock):
        self.limit, self.window, self.clock = limit, window, clock
        self.created = clock()
        self.stamps = {}

    def _purge(self):
        cutoff = self.clock() - self.window
        self.stamps = {u: ts[bisect_right(ts, cutoff):] for u, ts in self.stamps.items()}
        return cutoff

    def allow(self, user):
        self._purge()
        mine = self.stamps.get(user, [])
        if len(mine) == self.limit:
            return False
        self.stamps[user] = mine + [self.clock()]
        return True

    def retry_after(self, user):
        cutoff = self._purge()
        mine = self.stamps.get(user, [])
        return mine[0] - cutoff if len(mine) == self.limit else 0.0


class CircuitBreaker:
    def __init__(self, threshold, cooldown, clock):
        self.threshold, self.cooldown, self.clock = threshold, cooldown, clock
        self.lives, self.tripped = threshold, None

    def _state(self):
        if self.tripped is None:
            return "closed"
        return "open" if self.clock() - self.tripped < self.cooldown else "half-open"

    state = property(_state)

    @contextmanager
    def _watch(self):
        try:
            yield
        except ConnectionError:
            self.lives = max(0, self.lives - 1)
            if not self.lives:
                self.tripped = self.clock()
            raise
        self.lives, self.tripped = self.threshold, None

    def call(self, action):
        if self._state() == "open":
            raise CircuitOpen("open")
        with self._watch():
            return action()
