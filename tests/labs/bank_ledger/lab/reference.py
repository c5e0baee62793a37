"""A small bank. Money is whole cents. An operation that raises changes nothing."""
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
    """Accounts with an overdraft limit.

    Errors are checked in this order: an amount that is not positive (ValueError),
    an account that does not exist (UnknownAccount), and a balance that would go
    below minus the overdraft (InsufficientFunds).

    >>> b = Bank()
    >>> b.open("ann")
    >>> b.open("bob", 50)
    >>> b.deposit("ann", 100)
    100
    >>> b.transfer("ann", "bob", 30)
    >>> b.withdraw("bob", 40)
    -10
    >>> b.statement("bob")
    [Entry(account='bob', amount=30, balance=30), Entry(account='bob', amount=-40, balance=-10)]
    """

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
        """Open an empty account. Raise DuplicateAccount if the name is taken."""
        assert overdraft >= 0
        if name in self._balance:
            raise DuplicateAccount(name)
        self._balance[name] = 0
        self._overdraft[name] = overdraft

    def deposit(self, name: str, amount: int) -> int:
        """Return the new balance."""
        self._check(amount, name)
        return self._post(name, amount)

    def withdraw(self, name: str, amount: int) -> int:
        """Return the new balance."""
        self._check(amount, name)
        return self._post(name, -amount)

    def transfer(self, source: str, target: str, amount: int) -> None:
        """A withdrawal and then a deposit, even when the two accounts are the same."""
        self._check(amount, source, target)
        self._post(source, -amount)
        self._post(target, amount)

    def statement(self, name: str) -> List[Entry]:
        """The account's entries, oldest first."""
        if name not in self._balance:
            raise UnknownAccount(name)
        return [e for e in self._log if e.account == name]


def first_bad_entry(entries: List[Entry]) -> Optional[int]:
    """Index of the first entry whose balance is not its account's previous balance
    (0 at first) plus its amount, or None if all add up. Accounts may be interleaved.

    >>> first_bad_entry([Entry("ann", 5, 5), Entry("bob", 2, 2), Entry("ann", -1, 4)])
    >>> first_bad_entry([Entry("ann", 5, 5), Entry("ann", 1, 7)])
    1
    """
    seen = {}
    for i, e in enumerate(entries):
        if seen.get(e.account, 0) + e.amount != e.balance:
            return i
        seen[e.account] = e.balance
    return None
