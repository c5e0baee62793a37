class Transaction:
    def __init__(self, stock):
        self.stock = stock
        self.backup = dict(stock)

    def __enter__(self):
        return self

    def __exit__(self, exc_type, exc, tb):
        if exc_type is not None:
            self.stock.clear()
            self.stock.update(self.backup)
        return False

    def add(self, item, n):
        if n <= 0:
            raise ValueError("bad amount")
        self.stock[item] = self.stock.get(item, 0) + n


def ship(stock, order):
    need = {}
    for item, n in order:
        need[item] = need.get(item, 0) + n
    for item in need:
        if stock.get(item, 0) < need[item]:
            return False
    for item in need:
        stock[item] -= need[item]
    return True
