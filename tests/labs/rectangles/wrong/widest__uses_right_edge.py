class Rect:
    __slots__ = ("left", "bottom", "right", "top")

    def __init__(self, x, y, width, height):
        if min(width, height) < 1:
            raise ValueError
        self.left, self.bottom = x, y
        self.right, self.top = x + width, y + height

    def area(self):
        return (self.right - self.left) * (self.top - self.bottom)

    def edges(self):
        return self.left, self.bottom, self.right, self.top

    def move(self, dx, dy):
        self.left += dx
        self.bottom += dy
        self.right += dx
        self.top += dy


def overlap(a, b):
    x, y = max(a.left, b.left), max(a.bottom, b.bottom)
    try:
        return Rect(x, y, min(a.right, b.right) - x, min(a.top, b.top) - y)
    except ValueError:
        return None


def widest(rects):
    widths = [r.right for r in rects]
    return widths.index(max(widths)) if widths else -1
