# Input: list(chunks([1, 2, 3], 1))
# Reference: [[1], [2], [3]]
# This answer: [[1], [3]]

from collections import deque

_END = object()


class _Chunker:
    def __init__(self, source, size):
        self.source, self.size = iter(source), size

    def __iter__(self):
        return self

    def __next__(self):
        batch = [item for item, _ in zip(self.source, range(self.size))]
        if not batch:
            raise StopIteration
        return batch


def chunks(items, size):
    return _Chunker(items, size)


def runs(items):
    source = iter(items)
    head = next(source, _END)
    while head is not _END:
        length = 1
        following = next(source, _END)
        while following == head:
            length += 1
            following = next(source, _END)
        yield head, length
        head = following


def unique_by(words, key):
    waiting = list(words)
    while waiting:
        first = waiting[0]
        yield first
        waiting = [w for w in waiting[1:] if key(w) != key(first)]


def moving_average(readings, width):
    recent, total = deque(), 0
    for value in readings:
        recent.append(value)
        total += value
        if len(recent) == width:
            yield total / width
            total -= recent.popleft()
