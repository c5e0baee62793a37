# Input: t = [0.0]; c = ExpiringCache(2, lambda: t[0]); c.put("a", 1); t[0] = 2.0; c.get("a")
# Reference: None
# This answer: 1

from collections import OrderedDict
from typing import NamedTuple


class AlreadyRunning(RuntimeError):
    pass


class Stopwatch:
    """Moves its origin forward by the length of each pause."""

    def __init__(self, clock):
        self.clock = clock
        self.origin = self.paused_at = clock()

    def start(self):
        if self.paused_at is None:
            raise AlreadyRunning()
        self.origin += self.clock() - self.paused_at
        self.paused_at = None

    def stop(self):
        if self.paused_at is None:
            self.paused_at = self.clock()

    def reset(self):
        self.origin = self._reading()

    def _reading(self):
        return self.clock() if self.paused_at is None else self.paused_at

    @property
    def elapsed(self):
        return self._reading() - self.origin


class Entry(NamedTuple):
    value: int
    born: float


class ExpiringCache:
    def __init__(self, ttl, clock):
        self.ttl, self.clock, self.queue = ttl, clock, OrderedDict()

    def evict(self):
        while self.queue and self.clock() - next(iter(self.queue.values())).born > self.ttl:
            self.queue.popitem(last=False)

    def put(self, key, value):
        self.queue[key] = Entry(value, self.clock())
        self.queue.move_to_end(key)

    def get(self, key):
        self.evict()
        entry = self.queue.get(key)
        return None if entry is None else entry.value

    def __len__(self):
        self.evict()
        return len(self.queue)


def retry(fetch, attempts, sleep):
    failure = None
    for i in range(attempts):
        if i > 0:
            sleep(1 << (i - 1))
        try:
            return fetch()
        except ConnectionError as error:
            failure = error
    raise failure
