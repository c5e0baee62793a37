# Input: split_bill(1, [1, 2])
# Reference: [0, 1]
# This answer: [1, 0]

from __future__ import annotations

import decimal
import enum
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

CENT = decimal.Decimal("0.01")
Category = enum.Enum("Category", {"FOOD": "food", "BOOKS": "books", "OTHER": "other"})
PERCENT = {"FOOD": 0, "BOOKS": 5, "OTHER": 20}


@dataclass(frozen=True)
class Line:
    price: decimal.Decimal
    quantity: int
    category: Category

    def cents(self) -> int:
        return int(self.price * 100) * self.quantity


class ShopError(Exception):
    pass


class InsufficientFunds(ShopError):
    def __init__(self, wanted=0, held=0):
        super().__init__(f"wanted {wanted}, held {held}")


def receipt_total(lines: list[Line]) -> decimal.Decimal:
    cents = sum(l.cents() + (l.cents() * PERCENT[l.category.name] + 50) // 100 for l in lines)
    return cents * CENT


def split_bill(cents: int, shares: list[int]) -> list[int]:
    if not shares:
        raise ValueError("empty table")
    exact = [Fraction(cents * s, sum(shares)) for s in shares]
    spare = cents - sum(map(math.floor, exact))
    unlucky = range(spare)
    return [math.floor(x) + (i in unlucky) for i, x in enumerate(exact)]


def make_change(cents: int, coins: list[int]) -> list[int] | None:
    @lru_cache(maxsize=None)
    def solve(rest):
        if rest == 0:
            return ()
        best = None
        for coin in set(coins):
            tail = solve(rest - coin) if coin <= rest else None
            if tail is not None and (best is None or len(tail) + 1 <= len(best)):
                best = (coin,) + tail
        return best

    found = solve(cents)
    return None if found is None else sorted(found)


class GiftCard:
    def __init__(self, cents: int):
        if cents < 0:
            raise ValueError(cents)
        self._loaded = cents
        self._spent = ()

    @property
    def balance(self) -> int:
        return self._loaded - sum(self._spent)

    def spend(self, cents: int) -> int:
        if cents <= 0:
            raise ValueError(cents)
        if self.balance < cents:
            raise InsufficientFunds(cents, self.balance)
        self._spent += (cents,)
        return self.balance

    def refund_last(self) -> int:
        last, self._spent = sum(self._spent[-1:]), self._spent[:-1]
        return last
