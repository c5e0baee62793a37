class Stopwatch:
    def __init__(self, timer):
        self.timer = timer
        self.running = False
        self.total = 0.0
        self.began = 0.0

    def start(self):
        if self.running:
            raise RuntimeError("running")
        self.began = self.timer()
        self.running = True

    def stop(self):
        if self.running:
            self.total += self.timer() - self.began
            self.running = False

    def reset(self):
        self.total = 0.0
        self.began = self.timer()

    @property
    def elapsed(self):
        if self.running:
            return self.total + (self.timer() - self.began)
        return self.total


class ExpiringCache:
    def __init__(self, lifetime, timer):
        self.lifetime = lifetime
        self.timer = timer
        self.values = {}
        self.deadlines = {}

    def put(self, k, v):
        self.values[k] = v
        self.deadlines[k] = self.timer() + self.lifetime

    def get(self, k):
        if k not in self.values:
            return None
        if self.timer() >= self.deadlines[k]:
            del self.values[k]
            del self.deadlines[k]
            return None
        return self.values[k]

    def __len__(self):
        return sum(1 for d in self.deadlines.values() if self.timer() < d)


def retry(func, tries, wait):
    delay = 1
    while True:
        try:
            return func()
        except ConnectionError:
            tries -= 1
            if tries == 0:
                raise
            wait(delay)
            delay *= 2
