# Differs on:
#   c = LRUCache(1); c.put('a', 0); c.get('a')
# reference: 0
# this answer: None
from collections import OrderedDict
from typing import List, Optional


class LRUCache:
    def __init__(self, capacity: int) -> None:
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self._capacity = capacity
        self._data = OrderedDict()

    def get(self, key: str) -> Optional[int]:
        if not self._data.get(key):
            return None
        self._data.move_to_end(key)
        return self._data[key]

    def put(self, key: str, value: int) -> Optional[str]:
        self._data[key] = value
        self._data.move_to_end(key)
        if len(self._data) > self._capacity:
            return self._data.popitem(last=False)[0]
        return None

    def resize(self, capacity: int) -> None:
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self._capacity = capacity
        while len(self._data) > capacity:
            self._data.popitem(last=False)

    def keys(self) -> List[str]:
        return list(self._data)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __len__(self) -> int:
        return len(self._data)


def page_faults(pages: List[int], frames: int) -> int:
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
