# Input: t = [0.0]; w = Stopwatch(lambda: t[0]); w.start(); t[0] = 2.0; w.reset(); t[0] = 3.0; w.elapsed
# Reference: 1.0
# This answer: 0.0

"""Everything is worked out from a log of events."""


class Stopwatch:
    def __init__(self, clock):
        self._clock = clock
        self._marks = []  # start, stop, start, ...

    def _on(self):
        return len(self._marks) % 2 == 1

    def start(self):
        if self._on():
            raise RuntimeError
        self._marks.append(self._clock())

    def stop(self):
        if self._on():
            self._marks.append(self._clock())

    def reset(self):
        self._marks = []

    @property
    def elapsed(self):
        marks = self._marks + [self._clock()]
        return sum((b - a for a, b in zip(marks[::2], marks[1::2])), 0.0)


class ExpiringCache:
    def __init__(self, ttl, clock):
        self._ttl, self._clock, self._log = ttl, clock, []

    def put(self, key, value):
        self._log.append((self._clock(), key, value))

    def get(self, key, default=None):
        for when, name, value in reversed(self._log):
            if name == key:
                return value if self._clock() - when < self._ttl else default
        return default

    def __len__(self):
        return len({name for _, name, _ in self._log if self.get(name) is not None})


def retry(fetch, attempts, sleep, _pause=1):
    try:
        return fetch()
    except ConnectionError:
        if attempts <= 1:
            raise
    sleep(_pause)
    return retry(fetch, attempts - 1, sleep, _pause * 2)
