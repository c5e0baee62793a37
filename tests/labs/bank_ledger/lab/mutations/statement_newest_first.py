"""A statement lists the oldest entry first."""


class Bank(Bank):
    def statement(self, name):
        return super().statement(name)[::-1]
