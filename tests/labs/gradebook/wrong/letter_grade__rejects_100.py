# Input: letter_grade(100)
# Reference: 'A'
# This answer: raises ValueError

LETTERS = "F" * 60 + "D" * 10 + "C" * 10 + "B" * 10 + "A" * 10


def letter_grade(n):
    if n < 0 or n >= len(LETTERS):
        raise ValueError
    return LETTERS[int(n)]


def average_without_lowest(xs):
    # dropping the lowest is what gives the best mean
    options = [xs[:i] + xs[i + 1:] for i in range(len(xs))] if len(xs) > 1 else [xs or [0]]
    return max(sum(option) / len(option) for option in options)


def rank(scores):
    left, ranking = dict(scores), []
    while left:
        top = max(left.values())
        winner = min(name for name in left if left[name] == top)
        ranking.append((len([s for s in scores.values() if s > top]) + 1, winner))
        del left[winner]
    return ranking


def best_attempts(log):
    return {who: max(s for name, s in log if name == who) for who, _ in log}
