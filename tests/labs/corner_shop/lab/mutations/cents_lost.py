"""The parts must add up to the bill. Where did the leftover cents go?"""


def split_bill(cents, shares):
    if not shares:
        raise ValueError("nobody to pay")
    return [cents * share // sum(shares) for share in shares]
