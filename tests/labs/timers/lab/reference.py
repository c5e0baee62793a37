"""Code that depends on time. Never call time.time(): the clock is passed in, so that you can test."""
from typing import Callable, Dict, List, Optional, Tuple


class Stopwatch:
    """Adds up the seconds during which it runs. It begins stopped, at 0.

    >>> now = [100.0]
    >>> watch = Stopwatch(lambda: now[0])
    >>> watch.start()
    >>> now[0] = 102.5
    >>> watch.stop()
    >>> now[0] = 200.0
    >>> watch.elapsed
    2.5
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._banked = 0.0
        self._since: Optional[float] = None

    def start(self) -> None:
        """Starts, or carries on after a stop. If it is running, this is a RuntimeError and changes nothing."""
        if self._since is not None:
            raise RuntimeError("already running")
        self._since = self._clock()

    def stop(self) -> None:
        """Stops. Does nothing if it is stopped already."""
        self._banked = self.elapsed
        self._since = None

    def reset(self) -> None:
        """Goes back to 0. A watch that is running goes on running."""
        self._banked = 0.0
        if self._since is not None:
            self._since = self._clock()

    @property
    def elapsed(self) -> float:
        """The seconds so far, the present run included."""
        if self._since is None:
            return self._banked
        return self._banked + (self._clock() - self._since)


class ExpiringCache:
    """A value is gone once `ttl` seconds or more have passed since it was last put.

    >>> now = [0.0]
    >>> cache = ExpiringCache(10, lambda: now[0])
    >>> cache.put("a", 1)
    >>> cache.get("a"), len(cache)
    (1, 1)
    >>> now[0] = 60.0
    >>> cache.get("a") is None
    True
    """

    def __init__(self, ttl: int, clock: Callable[[], float]) -> None:
        assert 1 <= ttl <= 86400
        self._ttl, self._clock = ttl, clock
        self._entries: Dict[str, Tuple[int, float]] = {}

    def _sweep(self) -> None:
        now = self._clock()
        self._entries = {k: e for k, e in self._entries.items() if now - e[1] < self._ttl}

    def put(self, key: str, value: int) -> None:
        """Stores the value, with a full lifetime."""
        self._entries[key] = (value, self._clock())

    def get(self, key: str) -> Optional[int]:
        """The value, or None. Reading does not lengthen its life."""
        self._sweep()
        return self._entries[key][0] if key in self._entries else None

    def __len__(self) -> int:
        """How many values are still alive."""
        self._sweep()
        return len(self._entries)


def retry(fetch: Callable[[], str], attempts: int, sleep: Callable[[int], None]) -> str:
    """Calls `fetch` until it returns, `attempts` times at most, and returns what it gave.

    Only a ConnectionError is worth another try; any other error passes straight through.
    Between tries it sleeps 1 second, then 2, then 4 and so on. After the last try it does
    not sleep, and lets the ConnectionError through.

    >>> retry(lambda: "ok", 3, print)
    'ok'
    """
    assert 1 <= attempts <= 10
    for number in range(attempts - 1):
        try:
            return fetch()
        except ConnectionError:
            sleep(2 ** number)
    return fetch()
