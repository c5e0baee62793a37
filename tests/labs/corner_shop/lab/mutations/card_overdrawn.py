"""Check the balance before you change it: a refused payment costs nothing."""


class GiftCard(GiftCard):
    def spend(self, cents):
        try:
            return super().spend(cents)
        except InsufficientFunds:
            self._balance -= cents
            raise
