"""Write a Rect class, then functions that use it. How a Rect stores its data is up to you."""
from typing import Optional


class Rect:
    """A rectangle with lower left corner (x, y). A width or height below 1 is a ValueError.

    >>> Rect(1, 2, 3, 4).area()
    12
    """

    def __init__(self, x: int, y: int, width: int, height: int) -> None:
        if width < 1 or height < 1:
            raise ValueError("empty rectangle")
        self._x, self._y, self._w, self._h = x, y, width, height

    def area(self) -> int:
        """Width times height."""
        return self._w * self._h

    def edges(self) -> tuple[int, int, int, int]:
        """(left, bottom, right, top)."""
        return self._x, self._y, self._x + self._w, self._y + self._h

    def move(self, dx: int, dy: int) -> None:
        """Shifts the rectangle, keeping its size."""
        self._x += dx
        self._y += dy


def overlap(a: Rect, b: Rect) -> Optional[Rect]:
    """A new Rect for the shared region, or None if they share no area.

    >>> overlap(Rect(0, 0, 4, 4), Rect(2, 2, 4, 4)).edges()
    (2, 2, 4, 4)
    """
    x, y = max(a._x, b._x), max(a._y, b._y)
    w, h = min(a._x + a._w, b._x + b._w) - x, min(a._y + a._h, b._y + b._h) - y
    return Rect(x, y, w, h) if w > 0 and h > 0 else None


def widest(rects: list[Rect]) -> int:
    """The index of the first of the widest rectangles, or -1 if there are none.

    >>> widest([Rect(0, 0, 1, 1), Rect(0, 0, 3, 3)])
    1
    """
    return max(range(len(rects)), key=lambda i: rects[i]._w, default=-1)
