# Differs on:
#   s = Scorers(); s.add('a', 1); s.add('b', 2); s.add('a', 1); s.leader()
# reference: ('b', 2)
# this answer: ('a', 2)
from itertools import groupby


def records(matches):
    def margins(team):
        return [x - y if h == team else y - x for h, a, x, y in matches if team in (h, a)]

    out = {}
    for team in sorted({t for m in matches for t in m[:2]}):
        ms = margins(team)
        out[team] = (len([m for m in ms if m > 0]), ms.count(0), len([m for m in ms if m < 0]))
    return out


def standings(table):
    ordered = sorted((-(w + w + w + d), name) for name, (w, d, _) in table.items())
    rows = []
    for minus, group in groupby(ordered, key=lambda pair: pair[0]):
        rank = len(rows) + 1
        rows.extend([(rank, name, -minus) for _, name in group])
    return rows


class Scorers:
    """A stack of snapshots."""

    def __init__(self):
        self.stack = [({}, None)]

    def add(self, player, goals=1):
        if not goals >= 1:
            raise ValueError("no goals")
        now = self.totals()
        now[player] = now.get(player, 0) + goals
        self.stack.append((now, (player, goals)))
        return now[player]

    def undo(self):
        if len(self.stack) == 1:
            raise IndexError("empty")
        return self.stack.pop()[1]

    def totals(self):
        return dict(self.stack[-1][0])

    def leader(self):
        return max(self.totals().items(), key=lambda item: item[1], default=None)
