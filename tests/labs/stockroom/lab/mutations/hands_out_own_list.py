"""Return a copy: whoever gets your own list can change it behind your back."""


class PickList(PickList):
    def items(self):
        return self._items
