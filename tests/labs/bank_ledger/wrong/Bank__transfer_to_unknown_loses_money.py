# Differs on:
#   b = Bank(); b.open('a'); b.deposit('a', 5)
#   try: b.transfer('a', 'z', 2)
#   except UnknownAccount: pass
#   b.deposit('a', 1)
# reference: 6
# this answer: 4
from collections import Counter
from dataclasses import dataclass


class BankError(Exception):
    pass


class UnknownAccount(BankError):
    pass


class DuplicateAccount(BankError):
    pass


class InsufficientFunds(BankError):
    pass


@dataclass
class Entry:
    account: str
    amount: int  # cents; negative when money leaves
    balance: int  # the account's balance afterwards


class Bank:
    def __init__(self):
        self.books = {}

    def open(self, name, overdraft=0):
        if name in self.books:
            raise DuplicateAccount("already open")
        self.books[name] = {"floor": -overdraft, "balances": [0]}

    def deposit(self, name, amount):
        if amount <= 0:
            raise ValueError("bad amount")
        if name not in self.books:
            raise UnknownAccount("no such account")
        balances = self.books[name]["balances"]
        balances.append(balances[-1] + amount)
        return balances[-1]

    def withdraw(self, name, amount):
        if amount <= 0:
            raise ValueError("bad amount")
        if name not in self.books:
            raise UnknownAccount("no such account")
        after = self.books[name]["balances"][-1] - amount
        if after < self.books[name]["floor"]:
            raise InsufficientFunds("too poor")
        self.books[name]["balances"].append(after)
        return after

    def transfer(self, source, target, amount):
        self.withdraw(source, amount)
        self.deposit(target, amount)

    def statement(self, name):
        if name not in self.books:
            raise UnknownAccount("no such account")
        b = self.books[name]["balances"]
        return [Entry(account=name, amount=y - x, balance=y) for x, y in zip(b, b[1:])]


def first_bad_entry(entries):
    totals = Counter()
    index = 0
    while index < len(entries):
        entry = entries[index]
        totals[entry.account] += entry.amount
        if totals[entry.account] != entry.balance:
            return index
        index += 1
    return None
