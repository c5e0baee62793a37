class BadCapacity(ValueError):
    pass


class Node:
    def __init__(self, key=None, value=None):
        self.key, self.value = key, value
        self.prev = self.next = self

    def unlink(self):
        self.prev.next, self.next.prev = self.next, self.prev


class LRUCache:
    def __init__(self, capacity):
        self.ring = Node()
        self.nodes = {}
        self.resize(capacity)

    def _append(self, node):
        node.prev, node.next = self.ring.prev, self.ring
        node.prev.next = node
        self.ring.prev = node

    def _trim(self):
        gone = []
        while len(self.nodes) > self.capacity:
            node = self.ring.next
            node.unlink()
            del self.nodes[node.key]
            gone.append(node.key)
        return gone

    def get(self, key, default=None):
        try:
            node = self.nodes[key]
        except KeyError:
            return default
        node.unlink()
        self._append(node)
        return node.value

    def put(self, key, value):
        if key in self.nodes:
            self.nodes[key].unlink()
        self.nodes[key] = Node(key, value)
        self._append(self.nodes[key])
        return next(iter(self._trim()), None)

    def resize(self, capacity):
        if capacity < 1:
            raise BadCapacity()
        self.capacity = capacity
        return self._trim()

    def keys(self):
        out, node = [], self.ring.next
        while node is not self.ring:
            out.append(node.key)
            node = node.next
        return out

    def __contains__(self, key):
        return key in self.nodes

    def __len__(self):
        return len(self.nodes)


def page_faults(pages, frames):
    # A hit is a request whose reuse distance is less than the number of frames.
    last, hits = {}, 0
    for i, p in enumerate(pages):
        if p in last and len(set(pages[last[p] + 1:i])) < frames:
            hits += 1
        last[p] = i
    return len(pages) - hits
