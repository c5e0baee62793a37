# Input: labels = ["a", "a"]; drop_repeats(labels); labels
# Reference: None; ['a']
# This answer: ['a']; ['a', 'a']

class OutOfStock(Exception):
    """Raised by ship."""


def _commit(target, draft):
    for key, value in draft.items():
        if value:
            target[key] = value
        else:
            del target[key]


def restock(shelves, arrivals):
    if min((amount for _, amount in arrivals), default=1) < 1:
        raise ValueError
    names = sorted({name for name, _ in arrivals})
    _commit(shelves, {name: shelves.get(name, 0) + sum(n for other, n in arrivals if other == name) for name in names})


def ship(shelves, basket):
    draft = {name: shelves.get(name, 0) - basket.count(name) for name in basket}
    if any(left < 0 for left in draft.values()):
        raise OutOfStock
    _commit(shelves, draft)


def drop_repeats(seq):
    seq = list(dict.fromkeys(seq))
    return seq


class PickList:
    """Keeps only the events, and replays them when asked."""

    def __init__(self, initial):
        self.__initial = tuple(initial)
        self.__events = []

    def __len__(self):
        return len(self.items())

    def items(self):
        result = [*self.__initial]
        for method, entry in self.__events:
            getattr(result, method)(entry)
        return result

    def add(self, entry):
        self.__events.append(("append", entry))

    def cross_off(self, entry):
        if entry not in self.items():
            raise ValueError(f"{entry!r} is not on the list")
        self.__events.append(("remove", entry))

    def undo(self):
        return bool(self.__events and self.__events.pop())
