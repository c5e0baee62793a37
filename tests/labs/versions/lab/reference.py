"""Version numbers as frozen, ordered dataclasses."""
from dataclasses import dataclass
from typing import Literal, Optional


@dataclass(order=True, frozen=True)
class Version:
    """Immutable and hashable. Compared by major, then minor, then patch. A negative part is a ValueError.

    >>> Version(1, 2, 3) < Version(2, 0)
    True
    >>> str(Version(1, 2, 0).bump("minor"))
    '1.3.0'
    """

    major: int
    minor: int
    patch: int = 0

    def __post_init__(self) -> None:
        if min(self.major, self.minor, self.patch) < 0:
            raise ValueError("negative part")

    def __str__(self) -> str:
        """The three parts, joined by dots."""
        return f"{self.major}.{self.minor}.{self.patch}"

    def bump(self, part: Literal["major", "minor", "patch"]) -> "Version":
        """A new version with that part one higher, and later parts 0."""
        if part == "major":
            return Version(self.major + 1, 0, 0)
        if part == "minor":
            return Version(self.major, self.minor + 1, 0)
        return Version(self.major, self.minor, self.patch + 1)


def best_upgrade(current: Version, available: list[Version]) -> Optional[Version]:
    """The highest available version with the same major that is strictly newer, or None.

    >>> str(best_upgrade(Version(1, 0), [Version(1, 4), Version(2, 0)]))
    '1.4.0'
    """
    return max((v for v in available if v.major == current.major and v > current), default=None)
