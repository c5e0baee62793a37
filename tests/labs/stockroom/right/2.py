# Go ahead, and roll back if something goes wrong.
class OutOfStock(Exception):
    pass


def restock(inv, boxes):
    saved = dict(inv)
    for name, n in boxes:
        if n < 1:
            inv.clear()
            inv.update(saved)
            raise ValueError("bad amount")
        inv.setdefault(name, 0)
        inv[name] += n


def ship(inv, wanted):
    taken = []
    for name in wanted:
        if name not in inv:
            for back in taken:
                inv[back] = inv.get(back, 0) + 1
            raise OutOfStock("no " + name)
        n = inv.pop(name)
        if n > 1:
            inv[name] = n - 1
        taken.append(name)


def drop_repeats(xs):
    for i in range(len(xs) - 1, 0, -1):
        if xs[i] in xs[:i]:
            del xs[i]


class PickList:
    def __init__(self, start):
        self.data = start[:]
        self.log = []

    def add(self, name):
        self.log.append((len(self.data), None))
        self.data.append(name)

    def cross_off(self, name):
        i = self.data.index(name)
        self.log.append((i, self.data.pop(i)))

    def undo(self):
        if self.log == []:
            return False
        i, name = self.log.pop()
        if name is None:
            self.data.pop(i)
        else:
            self.data.insert(i, name)
        return True

    def items(self):
        return self.data[:]
