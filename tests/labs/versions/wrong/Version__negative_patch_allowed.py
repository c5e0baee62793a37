from dataclasses import dataclass


@dataclass(order=True, frozen=True)
class Version:
    major: int
    minor: int
    patch: int = 0

    def __post_init__(self):
        if self.major < 0 or self.minor < 0:
            raise ValueError("negative")

    def __str__(self):
        return "%d.%d.%d" % (self.major, self.minor, self.patch)

    def bump(self, part):
        if part == "patch":
            return Version(self.major, self.minor, self.patch + 1)
        elif part == "minor":
            return Version(self.major, self.minor + 1)
        return Version(self.major + 1, 0)


def best_upgrade(current, available):
    best = None
    for v in available:
        if v.major == current.major and v > current:
            if best is None or v > best:
                best = v
    return best
