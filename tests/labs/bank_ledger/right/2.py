from itertools import accumulate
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


class OverdraftExceeded(InsufficientFunds):
    pass


class Bank:
    """Keeps only the movements. Balances are worked out when needed."""

    def __init__(self):
        self.limits = {}
        self.moves = []

    def open(self, name, overdraft=0):
        if name in self.limits:
            raise DuplicateAccount
        self.limits[name] = overdraft

    def balance(self, name):
        return sum(a for n, a in self.moves if n == name)

    def _commit(self, amount, *legs):
        if not amount > 0:
            raise ValueError
        if any(n not in self.limits for n, _ in legs):
            raise UnknownAccount
        if any(sign < 0 and self.balance(n) + self.limits[n] < amount for n, sign in legs):
            raise OverdraftExceeded
        self.moves += [(n, sign * amount) for n, sign in legs]
        return self.balance(legs[0][0])

    def deposit(self, name, amount):
        return self._commit(amount, (name, 1))

    def withdraw(self, name, amount):
        return self._commit(amount, (name, -1))

    def transfer(self, source, target, amount):
        self._commit(amount, (source, -1), (target, 1))

    def statement(self, name):
        if name not in self.limits:
            raise UnknownAccount
        amounts = [a for n, a in self.moves if n == name]
        return [Entry(name, a, b) for a, b in zip(amounts, accumulate(amounts))]


def first_bad_entry(entries):
    bad = []
    for account in {e.account for e in entries}:
        before = 0
        for i, e in enumerate(entries):
            if e.account == account:
                if e.balance - e.amount != before:
                    bad.append(i)
                before = e.balance
    return min(bad, default=None)
