"""Week 4: lists, tuples and dictionaries. We have not met type hints yet."""


def letter_grade(score):
    """A from 90, B from 80, C from 70, D from 60, and otherwise F. A score outside 0 to 100 is a ValueError.

    >>> letter_grade(93)
    'A'
    >>> letter_grade(71)
    'C'
    >>> letter_grade(12)
    'F'
    """
    if score < 0 or score > 100:
        raise ValueError("score out of range")
    for least, letter in [(90, "A"), (80, "B"), (70, "C"), (60, "D")]:
        if score >= least:
            return letter
    return "F"


def average_without_lowest(scores):
    """The mean after one lowest score is dropped. A lone score is kept, and no scores give 0.0.

    >>> average_without_lowest([80, 50, 90])
    85.0
    >>> average_without_lowest([70])
    70.0
    """
    assert all(0 <= score <= 100 for score in scores)
    if not scores:
        return 0.0
    kept = sorted(scores)[1:] or scores
    return sum(kept) / len(kept)


def rank(results):
    """Turns a dictionary of scores into (place, name) pairs, best first.

    Equal scores share a place and are listed in the order of Python's < on names.
    The places after them are skipped, as in sport: 1, 2, 2, 4.

    >>> rank({"ann": 70, "bob": 95, "cy": 82})
    [(1, 'bob'), (2, 'cy'), (3, 'ann')]
    >>> rank({"dee": 60, "eve": 60})
    [(1, 'dee'), (1, 'eve')]
    """
    names = sorted(results, key=lambda name: (-results[name], name))
    return [(1 + sum(other > results[name] for other in results.values()), name) for name in names]


def best_attempts(attempts):
    """Each student's highest score, from (name, score) pairs. Penalties can make a score negative.

    >>> best_attempts([("ann", 40), ("bob", 75), ("ann", 65)]) == {"ann": 65, "bob": 75}
    True
    >>> best_attempts([("cy", 10)])
    {'cy': 10}
    """
    best = {}
    for name, score in attempts:
        if name not in best or score > best[name]:
            best[name] = score
    return best
