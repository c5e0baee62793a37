class Rect:
    def __init__(self, x, y, width, height):
        if not (width > 0 and height > 0):
            raise ValueError("size")
        self.pos = [x, y]
        self.size = (width, height)

    def area(self):
        return self.size[0] * self.size[1]

    def edges(self):
        return tuple(self.pos + [p + s for p, s in zip(self.pos, self.size)])

    def move(self, dx, dy):
        self.pos = [self.pos[0] + dx, self.pos[1] + dy]


def overlap(a, b):
    pos = [max(p) for p in zip(a.pos, b.pos)]
    size = [min(a.pos[i] + a.size[i], b.pos[i] + b.size[i]) - pos[i] for i in (0, 1)]
    if min(size) > 0:
        return Rect(*pos, *size)


def widest(rects):
    if not rects:
        return -1
    return sorted(enumerate(rects), key=lambda p: -p[1].size[0])[0][0]
