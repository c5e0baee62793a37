def add(left, right):
    return left + right


def deposit(account, amount):
    """Another worker may run at each `yield`."""
    while True:
        seen = account[0]
        yield
        if account[0] == seen:
            account[0] = add(seen, amount)
            return account[0]
