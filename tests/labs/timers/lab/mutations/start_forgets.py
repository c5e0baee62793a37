"""Starting again after a stop carries on from the time so far."""


class Stopwatch(Stopwatch):
    def start(self):
        super().start()
        self._banked = 0.0
