class Transaction:
    def __init__(self, stock):
        self.data = stock

    def __enter__(self):
        self.before = list(self.data.items())
        return self

    def __exit__(self, kind, value, traceback):
        if kind is ValueError:
            for key in list(self.data):
                del self.data[key]
            for key, count in self.before:
                self.data[key] = count

    def add(self, item, n):
        if n < 1:
            raise ValueError(n)
        if item not in self.data:
            self.data[item] = 0
        self.data[item] += n


def ship(stock, order):
    try:
        with Transaction(stock) as t:
            for item, n in order:
                if t.data[item] < n:
                    raise KeyError(item)
                t.data[item] -= n
    except KeyError:
        return False
    return True
