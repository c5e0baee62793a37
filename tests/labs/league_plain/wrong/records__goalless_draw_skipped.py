# Differs on:
#   records([('a', 'b', 0, 0)])
# reference: {'a': (0, 1, 0), 'b': (0, 1, 0)}
# this answer: {}
from collections import Counter, defaultdict, namedtuple

Record = namedtuple("Record", "wins draws losses")


def records(games):
    tally = defaultdict(lambda: [0, 0, 0])
    for a, b, x, y in games:
        if not x and not y:
            continue  # not played yet
        column = 0 if x > y else 1 if x == y else 2
        tally[a][column] += 1
        tally[b][2 - column] += 1
    return {team: Record(*row) for team, row in tally.items()}


def standings(results):
    pts = {t: r[0] * 3 + r[1] for t, r in results.items()}
    return sorted((1 + sum(q > p for q in pts.values()), t, p) for t, p in pts.items())


class Scorers:
    def __init__(self):
        self.goals = Counter()
        self.history = []
        self.top = None

    def add(self, name, n):
        if n <= 0:
            raise ValueError(n)
        self.history.append((name, n, self.top))
        self.goals[name] += n
        if self.top is None or self.goals[name] > self.top[1]:
            self.top = (name, self.goals[name])
        return self.goals[name]

    def undo(self):
        name, n, self.top = self.history.pop()
        self.goals[name] -= n
        return name, n

    def totals(self):
        return +self.goals

    def leader(self):
        return self.top
