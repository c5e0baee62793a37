from dataclasses import astuple, dataclass, replace


@dataclass(frozen=True, order=True)
class Version:
    major: int
    minor: int
    patch: int = 0

    def __post_init__(self):
        if any(p < 0 for p in astuple(self)):
            raise ValueError(astuple(self))

    def __str__(self):
        return ".".join(map(str, astuple(self)))

    def bump(self, part):
        later = {"major": ["minor", "patch"], "minor": [], "patch": []}[part]
        return replace(self, **{part: getattr(self, part) + 1}, **dict.fromkeys(later, 0))


def best_upgrade(current, available):
    newer = sorted(v for v in available if current < v < current.bump("major"))
    return newer[-1] if newer else None
