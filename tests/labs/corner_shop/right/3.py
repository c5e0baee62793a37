from collections import namedtuple
from decimal import Decimal
from enum import Enum

CENT = Decimal("0.01")


class Category(Enum):
    FOOD = "food"
    BOOKS = "books"
    OTHER = "other"


Line = namedtuple("Line", "price quantity category")


class InsufficientFunds(Exception):
    pass


def tax_on(net, kind):
    divisor = {"books": 20, "other": 5}.get(kind.value)
    return (net / divisor).quantize(CENT, "ROUND_HALF_UP") if divisor else 0


def receipt_total(ls):
    goods = sum((l.price * l.quantity for l in ls), Decimal("0.00"))
    return goods + sum(tax_on(l.price * l.quantity, l.category) for l in ls)


def split_bill(bill, parts):
    if parts == []:
        raise ValueError()
    n = sum(parts)
    rest = [bill * p % n for p in parts]
    result = []
    for i, p in enumerate(parts):
        ahead = sum(1 for j, r in enumerate(rest) if r > rest[i] or (r == rest[i] and j < i))
        result.append(bill * p // n + (1 if ahead < sum(rest) // n else 0))
    return result


def make_change(target, coins):
    # Tries every number of each coin. Slow.
    def search(left, kinds):
        if left == 0:
            return []
        if not kinds:
            return None
        best = None
        for count in range(left // kinds[0] + 1):
            others = search(left - count * kinds[0], kinds[1:])
            if others is not None and (best is None or count + len(others) < len(best)):
                best = [kinds[0]] * count + others
        return best

    return search(target, sorted({c for c in coins if c <= target}, reverse=True))


class GiftCard:
    def __init__(self, value):
        if value < 0:
            raise ValueError("negative")
        self.earlier = []
        self.balance = value  # a plain attribute reads just as a property does

    def spend(self, price):
        if price <= 0:
            raise ValueError("not positive")
        if self.balance - price < 0:
            raise InsufficientFunds("top up first")
        self.earlier.append(self.balance)
        self.balance -= price
        return self.balance

    def refund_last(self):
        before = self.balance
        if self.earlier:
            self.balance = self.earlier.pop()
        return self.balance - before
