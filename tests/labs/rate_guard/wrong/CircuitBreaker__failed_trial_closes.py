# Differs on:
#   def down(): raise ConnectionError
#   t = [0.0]; b = CircuitBreaker(2, 5.0, lambda: t[0])
#   for t[0] in (1.0, 1.0, 7.0):
#       try: b.call(down)
#       except ConnectionError: pass
#   b.state
# reference: 'open'
# this answer: 'closed'
class CircuitOpen(Exception):
    pass


class RateLimiter:
    def __init__(self, n, seconds, now):
        self.n, self.seconds, self.now = n, seconds, now
        self.log = []

    def _recent(self, who):
        return [t for u, t in self.log if u == who and self.now() - t < self.seconds]

    def allow(self, who):
        ok = len(self._recent(who)) < self.n
        if ok:
            self.log.append((who, self.now()))
        return ok

    def retry_after(self, who):
        recent = self._recent(who)
        if len(recent) < self.n:
            return 0
        return self.seconds - (self.now() - min(recent))


class CircuitBreaker:
    def __init__(self, max_failures, wait, now):
        self.max_failures, self.wait, self.now = max_failures, wait, now
        self.mode, self.count, self.since = "closed", 0, None

    @property
    def state(self):
        if self.mode == "open" and self.now() - self.since >= self.wait:
            self.mode = "half-open"
        return self.mode

    def call(self, fn):
        mode = self.state
        if mode == "open":
            raise CircuitOpen("try later")
        try:
            value = fn()
        except ConnectionError as error:
            self.count += 1
            self.mode = "closed"
            if self.count == self.max_failures:
                self.mode, self.since, self.count = "open", self.now(), 0
            raise error
        else:
            self.mode, self.count = "closed", 0
            return value
