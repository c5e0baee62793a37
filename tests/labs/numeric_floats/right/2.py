import cmath
import math


def segment_distance(p, a, b):
    # Turn the plane so that the segment lies along the real axis.
    length, angle = cmath.polar(complex(*b) - complex(*a))
    z = (complex(*p) - complex(*a)) * cmath.rect(1, -angle)
    return abs(z - min(max(z.real, 0), length))


def savings(start, deposit, percent, months):
    g = 1 + percent / 1200
    return math.fsum([start * g ** months] + [deposit * g ** k for k in range(months)])


def bisect(f, lo, hi, steps):
    if not f(lo):
        return lo
    if not f(hi):
        return hi
    below, above = sorted((lo, hi), key=f)
    if f(below) > 0 or f(above) < 0:
        raise ValueError
    while True:
        x = (below + above) / 2
        if steps == 0 or f(x) == 0:
            return x
        steps -= 1
        if f(x) < 0:
            below = x
        else:
            above = x
