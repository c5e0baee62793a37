"""Caches that forget the least recently used entry."""
from collections import OrderedDict
from typing import List, Optional


class LRUCache:
    """Holds at most `capacity` entries. Only get and put count as using a key.

    >>> c = LRUCache(2)
    >>> c.put("a", 1)
    >>> c.put("b", 2)
    >>> c.get("a")
    1
    >>> c.put("c", 3)
    'b'
    >>> c.keys()
    ['a', 'c']
    """

    def __init__(self, capacity: int) -> None:
        """Raise ValueError if capacity is less than 1."""
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self._capacity = capacity
        self._data = OrderedDict()

    def get(self, key: str) -> Optional[int]:
        """The key's value, or None if it is not cached."""
        if key not in self._data:
            return None
        self._data.move_to_end(key)
        return self._data[key]

    def put(self, key: str, value: int) -> Optional[str]:
        """Store the value. Return the key that was evicted to make room, if any."""
        self._data[key] = value
        self._data.move_to_end(key)
        if len(self._data) > self._capacity:
            return self._data.popitem(last=False)[0]
        return None

    def resize(self, capacity: int) -> None:
        """Change the capacity, evicting as needed. Below 1, raise ValueError and change nothing."""
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self._capacity = capacity
        while len(self._data) > capacity:
            self._data.popitem(last=False)

    def keys(self) -> List[str]:
        """The cached keys, least recently used first."""
        return list(self._data)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __len__(self) -> int:
        return len(self._data)


def page_faults(pages: List[int], frames: int) -> int:
    """How many requests miss in an LRU memory of `frames` pages that starts empty?

    >>> page_faults([1, 2, 1, 3, 4], 2)
    4
    """
    assert frames >= 1
    memory = []
    faults = 0
    for page in pages:
        if page in memory:
            memory.remove(page)
        else:
            faults += 1
            if len(memory) == frames:
                memory.pop(0)
        memory.append(page)
    return faults
