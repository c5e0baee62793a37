# Differs on:
#   first_bad_entry([Entry('a', 1, 2)])
# reference: 0
# this answer: None
from typing import List, Optional
from dataclasses import dataclass


class BankError(Exception):
    pass


class UnknownAccount(BankError):
    pass


class DuplicateAccount(BankError):
    pass


class InsufficientFunds(BankError):
    pass


@dataclass(frozen=True)
class Entry:
    account: str
    amount: int  # cents; negative when money leaves
    balance: int  # the account's balance afterwards


class Bank:
    def __init__(self) -> None:
        self._balance = {}
        self._overdraft = {}
        self._log = []

    def _check(self, amount, *names):
        if amount <= 0:
            raise ValueError("amount must be positive")
        for name in names:
            if name not in self._balance:
                raise UnknownAccount(name)

    def _post(self, name, amount):
        if self._balance[name] + amount < -self._overdraft[name]:
            raise InsufficientFunds(name)
        self._balance[name] += amount
        self._log.append(Entry(name, amount, self._balance[name]))
        return self._balance[name]

    def open(self, name: str, overdraft: int = 0) -> None:
        if name in self._balance:
            raise DuplicateAccount(name)
        self._balance[name] = 0
        self._overdraft[name] = overdraft

    def deposit(self, name: str, amount: int) -> int:
        self._check(amount, name)
        return self._post(name, amount)

    def withdraw(self, name: str, amount: int) -> int:
        self._check(amount, name)
        return self._post(name, -amount)

    def transfer(self, source: str, target: str, amount: int) -> None:
        self._check(amount, source, target)
        self._post(source, -amount)
        self._post(target, amount)

    def statement(self, name: str) -> List[Entry]:
        if name not in self._balance:
            raise UnknownAccount(name)
        return [e for e in self._log if e.account == name]


def first_bad_entry(entries: List[Entry]) -> Optional[int]:
    seen = {}
    for i, e in enumerate(entries):
        if e.account in seen and seen[e.account] + e.amount != e.balance:
            return i
        seen[e.account] = e.balance
    return None
