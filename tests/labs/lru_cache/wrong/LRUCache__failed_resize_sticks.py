# Differs on:
#   c = LRUCache(2)
#   try: c.resize(0)
#   except ValueError: pass
#   c.put('a', 1)
# reference: None
# this answer: 'a'
class LRUCache:
    """Newest first, in a plain list of pairs."""

    def __init__(self, cap):
        self.pairs = []
        self.resize(cap)

    def get(self, name):
        for i, (k, v) in enumerate(self.pairs):
            if k == name:
                self.pairs.insert(0, self.pairs.pop(i))
                return v

    def put(self, name, number):
        self.pairs = [(name, number)] + [p for p in self.pairs if p[0] != name]
        if len(self) > self.cap:
            return self.pairs.pop()[0]

    def resize(self, cap):
        self.cap = cap
        if not cap > 0:
            raise ValueError("too small")
        self.pairs = self.pairs[:cap]

    def keys(self):
        return [k for k, _ in reversed(self.pairs)]

    def __contains__(self, name):
        return name in self.keys()

    def __len__(self):
        return len(self.pairs)


def page_faults(pages, frames):
    return sum(
        p not in list(dict.fromkeys(reversed(pages[:i])))[:frames]
        for i, p in enumerate(pages)
    )
