class Rect:
    def __init__(self, x, y, width, height):
        if width <= 0 or height <= 0:
            raise ValueError("bad size")
        self.x = x
        self.y = y
        self.width = width
        self.height = height

    def area(self):
        return self.width * self.height

    def edges(self):
        return (self.x, self.y, self.x + self.width, self.y + self.height)

    def move(self, dx, dy):
        self.x += dx
        self.y += dy


def overlap(a, b):
    left, bottom = max(a.x, b.x), max(a.y, b.y)
    right = min(a.x + a.width, b.x + b.width)
    top = min(a.y + a.height, b.y + b.height)
    if right <= left or top <= bottom:
        return None
    return Rect(left, bottom, right - left, top - bottom)


def widest(rects):
    best = -1
    for i, r in enumerate(rects):
        if best == -1 or r.width > rects[best].width:
            best = i
    return best
