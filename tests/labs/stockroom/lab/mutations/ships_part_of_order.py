"""Check the whole order before you take anything."""


def ship(stock, order):
    for item in order:
        if item not in stock:
            raise OutOfStock(item)
        stock[item] -= 1
        if stock[item] == 0:
            del stock[item]
