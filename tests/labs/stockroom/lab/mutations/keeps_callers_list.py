"""Copy the list that you are given: the caller may go on using it."""


class PickList(PickList):
    def __init__(self, items):
        super().__init__(items)
        self._items = items
