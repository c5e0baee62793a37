"""Only put gives a value a new lifetime. Reading it does not."""


class ExpiringCache(ExpiringCache):
    def get(self, key):
        value = super().get(key)
        if value is not None:
            self.put(key, value)
        return value
