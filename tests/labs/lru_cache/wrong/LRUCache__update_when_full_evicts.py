# Differs on:
#   c = LRUCache(2); c.put('a', 1); c.put('b', 2); c.put('b', 3)
# reference: None
# this answer: 'a'
class LRUCache:
    def __init__(self, size):
        self.tick = 0
        self.values = {}
        self.used = {}
        self.resize(size)

    def _touch(self, k):
        self.tick += 1
        self.used[k] = self.tick

    def _evict(self):
        victim = min(self.used, key=self.used.get)
        del self.used[victim], self.values[victim]
        return victim

    def get(self, k):
        if k in self.values:
            self._touch(k)
        return self.values.get(k)

    def put(self, k, v):
        victim = None
        if len(self.values) >= self.size:
            victim = self._evict()
        self.values[k] = v
        self._touch(k)
        return victim

    def resize(self, size):
        if size <= 0:
            raise ValueError(size)
        self.size = size
        for _ in range(len(self.values) - size):
            self._evict()

    def keys(self):
        return sorted(self.values, key=self.used.get)

    def __contains__(self, k):
        return k in self.values

    def __len__(self):
        return len(self.values)


def page_faults(requests, n):
    cache = LRUCache(n)
    misses = 0
    for p in requests:
        misses += str(p) not in cache
        cache.put(str(p), 1)
    return misses
