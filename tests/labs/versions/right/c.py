from dataclasses import dataclass
from functools import total_ordering


@total_ordering
@dataclass(frozen=True)
class Version:
    major: int
    minor: int
    patch: int = 0

    def __post_init__(self):
        if min(self.parts()) < 0:
            raise ValueError

    def parts(self):
        return [self.major, self.minor, self.patch]

    def __lt__(self, other):
        if not isinstance(other, Version):
            return NotImplemented
        return self.parts() < other.parts()

    def __str__(self):
        return "{}.{}.{}".format(*self.parts())

    def bump(self, part):
        i = ["major", "minor", "patch"].index(part)
        p = self.parts()
        return Version(*p[:i], p[i] + 1, *[0] * (2 - i))


def best_upgrade(current, available):
    for v in sorted(available, key=Version.parts, reverse=True):
        if v.major == current.major and v.parts() > current.parts():
            return v
    return None
