"""Functions that take functions."""
from typing import Callable


class Busy(Exception):
    """The server cannot answer now, but may later."""


def retry(action: Callable[[], str], attempts: int, sleep: Callable[[int], None]) -> str:
    """Calls `action` until it returns, at most `attempts` times, and gives its result.

    Only Busy is tried again; any other error passes through at once, as does the Busy of the last attempt.
    Between attempts, and only between them, call sleep(1), then sleep(2), sleep(4) and so on, but never with more than 8.
    Fewer than one attempt is a ValueError, and nothing is called.

    >>> retry(lambda: "ok", 3, print)
    'ok'
    """
    assert attempts <= 20
    if attempts < 1:
        raise ValueError("at least one attempt is needed")
    for number in range(attempts - 1):
        try:
            return action()
        except Busy:
            pass
        sleep(min(2 ** number, 8))
    return action()


def best(names: list[str], count: int, score: Callable[[str], int]) -> list[str]:
    """The `count` names that score highest, highest first, or all if there are fewer. Ties keep their order in `names`.

    >>> best(["fig", "banana", "pear"], 2, len)
    ['banana', 'pear']
    """
    assert count >= 0
    return sorted(names, key=score, reverse=True)[:count]


def runs(numbers: list[int], label: Callable[[int], bool]) -> list[tuple[bool, list[int]]]:
    """Cuts the list into the longest runs of neighbours with the same label, and pairs each run with its label.

    >>> runs([2, 4, 5, 6], lambda n: n % 2 == 0)
    [(True, [2, 4]), (False, [5]), (True, [6])]
    """
    result = []
    for number in numbers:
        mark = label(number)
        if result and result[-1][0] == mark:
            result[-1][1].append(number)
        else:
            result.append((mark, [number]))
    return result
