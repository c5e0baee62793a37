from collections import defaultdict


class CircuitOpen(Exception):
    pass


class RateLimiter:
    """Only the limit-th latest allowed request matters."""

    def __init__(self, limit, window, clock):
        self.limit, self.window, self.clock = limit, window, clock
        self.expiry = defaultdict(list)

    def retry_after(self, user):
        times = self.expiry[user]
        if len(times) < self.limit:
            return 0.0
        return max(0.0, times[-self.limit] - self.clock())

    def allow(self, user):
        if self.retry_after(user) > 0:
            return False
        self.expiry[user].append(self.clock() + self.window)
        return True


class CircuitBreaker:
    def __init__(self, threshold, cooldown, clock):
        self.threshold, self.cooldown, self.clock = threshold, cooldown, clock
        self.streak = []

    @property
    def state(self):
        if len(self.streak) >= self.threshold:
            return ("half-open", "open")[self.clock() - self.streak[-1] < self.cooldown]
        return "closed"

    def call(self, action, *args, **kwargs):
        if self.state == "open":
            raise CircuitOpen
        try:
            out = action(*args, **kwargs)
        except Exception as e:
            if isinstance(e, ConnectionError):
                self.streak.append(self.clock())
            raise
        self.streak.clear()
        return out
