# Differs on:
#   b = Bank(); b.open('a'); b.open('b')
#   try: b.transfer('a', 'b', 2)
#   except InsufficientFunds: pass
#   b.statement('b')
# reference: []
# this answer: [Entry(account='b', amount=2, balance=2)]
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


class _Account:
    def __init__(self, owner, limit):
        self.owner, self.limit, self.cents, self.history = owner, limit, 0, []

    def add(self, delta):
        self.cents += delta
        self.history.append(Entry(self.owner, delta, self.cents))
        return self.cents

    def take(self, cents):
        if cents > self.cents + self.limit:
            raise InsufficientFunds("not enough money")
        return self.add(-cents)


def _positive(cents):
    if cents < 1:
        raise ValueError(cents)


class Bank:
    def __init__(self):
        self.accounts = {}

    def _find(self, who):
        try:
            return self.accounts[who]
        except KeyError:
            raise UnknownAccount(who) from None

    def open(self, who, overdraft=0):
        if who in self.accounts:
            raise DuplicateAccount(who)
        self.accounts[who] = _Account(who, overdraft)

    def deposit(self, who, cents):
        _positive(cents)
        return self._find(who).add(cents)

    def withdraw(self, who, cents):
        _positive(cents)
        return self._find(who).take(cents)

    def transfer(self, payer, payee, cents):
        _positive(cents)
        a, b = self._find(payer), self._find(payee)
        b.add(cents)
        a.take(cents)

    def statement(self, who):
        return list(self._find(who).history)


def first_bad_entry(log):
    for i in range(len(log)):
        if log[i].balance != sum(e.amount for e in log[:i + 1] if e.account == log[i].account):
            return i
