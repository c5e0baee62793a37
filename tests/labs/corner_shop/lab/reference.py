"""The till of a corner shop. Money is Decimal dollars or whole cents, and never a float."""
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from enum import Enum
from typing import List, Optional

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
    """The card does not hold that much."""


def receipt_total(lines: List[Line]) -> Decimal:
    """What the customer pays. Tax is 0% on food, 5% on books and 20% on the rest.

    The tax of each line (price times quantity) is rounded to a cent, with halves going up.

    >>> receipt_total([Line(Decimal("2.50"), 2, Category.FOOD), Line(Decimal("9.99"), 1, Category.BOOKS)])
    Decimal('15.49')
    """
    rates = {Category.FOOD: Decimal(0), Category.BOOKS: Decimal("0.05"), Category.OTHER: Decimal("0.20")}
    total = Decimal("0.00")
    for line in lines:
        assert line.price.is_finite() and 0 <= line.price <= 10000 and line.price == line.price.quantize(CENT)
        assert 1 <= line.quantity <= 1000
        net = line.price * line.quantity
        total += net + (net * rates[line.category]).quantize(CENT, rounding=ROUND_HALF_UP)
    return total


def split_bill(cents: int, shares: List[int]) -> List[int]:
    """Divides a bill in proportion to `shares`, and loses no cent.

    Each person owes their exact part, rounded down. The cents left over go, one each, to those who
    had the most rounded away; on a tie, to the earlier person. With nobody to pay it is a ValueError.

    >>> split_bill(100, [1, 1, 2])
    [25, 25, 50]
    >>> split_bill(100, [2, 1])
    [67, 33]
    """
    assert cents >= 0 and all(share > 0 for share in shares)
    if not shares:
        raise ValueError("nobody to pay")
    whole = sum(shares)
    parts = [cents * share // whole for share in shares]
    order = sorted(range(len(shares)), key=lambda i: -(cents * shares[i] % whole))
    for i in order[:cents - sum(parts)]:
        parts[i] += 1
    return parts


def make_change(cents: int, coins: List[int]) -> Optional[List[int]]:
    """As few coins as possible that add up to `cents`, in any order, or None if it cannot be done.

    There are plenty of each coin. If several ways are equally short, any will do.

    >>> sorted(make_change(16, [1, 5, 10]))
    [1, 5, 10]
    >>> make_change(3, [2]) is None
    True
    """
    assert 0 <= cents <= 200 and all(coin > 0 for coin in coins)
    best = {0: []}
    for amount in range(1, cents + 1):
        ways = [best[amount - coin] + [coin] for coin in coins if amount - coin in best]
        if ways:
            best[amount] = min(ways, key=len)
    return best.get(cents)


class GiftCard:
    """A prepaid card, in cents. A call that raises changes nothing.

    >>> card = GiftCard(1000)
    >>> card.spend(300)
    700
    >>> card.refund_last()
    300
    >>> card.balance
    1000
    """

    def __init__(self, cents: int) -> None:
        """A negative amount is a ValueError."""
        if cents < 0:
            raise ValueError("negative amount")
        self._balance = cents
        self._purchases: List[int] = []

    @property
    def balance(self) -> int:
        return self._balance

    def spend(self, cents: int) -> int:
        """Pays, and returns what is left. ValueError unless cents > 0; InsufficientFunds if it is over the balance."""
        if cents <= 0:
            raise ValueError("amount must be positive")
        if cents > self._balance:
            raise InsufficientFunds(cents)
        self._balance -= cents
        self._purchases.append(cents)
        return self._balance

    def refund_last(self) -> int:
        """Undoes the latest purchase that is not yet refunded, and returns its amount, or 0 if there is none."""
        cents = self._purchases.pop() if self._purchases else 0
        self._balance += cents
        return cents
