from dataclasses import dataclass
from decimal import Decimal, ROUND_HALF_UP
from enum import Enum

CENT = Decimal("0.01")


class Category(Enum):
    FOOD = "food"
    BOOKS = "books"
    OTHER = "other"


@dataclass(frozen=True)
class Line:
    price: Decimal
    quantity: int
    category: Category


class InsufficientFunds(Exception):
    pass


def receipt_total(basket):
    total = Decimal("0.00")
    for item in basket:
        cost = item.price * item.quantity
        if item.category == Category.BOOKS:
            cost = cost * Decimal("1.05")
        elif item.category == Category.OTHER:
            cost = cost * Decimal("1.2")
        total += cost.quantize(CENT, rounding=ROUND_HALF_UP)
    return total


def split_bill(amount, weights):
    if len(weights) == 0:
        raise ValueError("no people")
    owed, lost = [], []
    for w in weights:
        q, r = divmod(amount * w, sum(weights))
        owed.append(q)
        lost.append(r)
    while sum(owed) < amount:
        best = 0
        for i in range(len(lost)):
            if lost[i] > lost[best]:
                best = i
        owed[best] += 1
        lost[best] = -1
    return owed


def make_change(amount, denominations):
    frontier, seen = [(0, [])], {0}
    for value, used in frontier:
        if value == amount:
            return used
        for d in sorted(denominations, reverse=True):
            if value + d <= amount and value + d not in seen:
                seen.add(value + d)
                frontier.append((value + d, used + [d]))
    return None


class GiftCard:
    def __init__(self, amount):
        if amount < 0:
            raise ValueError
        self.left = amount
        self.history = []

    @property
    def balance(self):
        return self.left

    def spend(self, amount):
        if amount < 1:
            raise ValueError
        if amount > self.left:
            raise InsufficientFunds
        self.history.append(amount)
        self.left -= amount
        return self.left

    def refund_last(self):
        if not self.history:
            return 0
        amount = self.history.pop()
        self.left += amount
        return amount
