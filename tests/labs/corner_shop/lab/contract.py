def accept_make_change(got, cents, coins):
    reachable, fewest = {0}, 0
    while reachable and cents not in reachable:
        reachable = {r + c for r in reachable for c in coins if r + c <= cents}
        fewest += 1
    if not reachable:
        return got is None
    return isinstance(got, list) and len(got) == fewest and all(c in coins for c in got) and sum(got) == cents
