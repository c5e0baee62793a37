from bisect import bisect_right
from collections import defaultdict
from statistics import fmean
from typing import Dict, List, Tuple


def letter_grade(score: int) -> str:
    if not 0 <= score <= 100:
        raise ValueError(score)
    return "FDCBA"[bisect_right([60, 70, 80, 90], score)]


def average_without_lowest(scores: List[int]) -> float:
    rest = list(scores)
    if len(rest) > 1:
        rest.remove(min(rest))
    return fmean(rest) if rest else 0.0


def rank(results: Dict[str, int]) -> List[Tuple[int, str]]:
    groups = defaultdict(list)
    for name, score in results.items():
        groups[score].append(name)
    out = []
    for score in sorted(groups, reverse=True):
        place = len(out) + 1
        out += [(place, name) for name in sorted(groups[score])]
    return out


def best_attempts(attempts):
    return dict(sorted(attempts))
