# Differs on:
#   standings({'a': (1, 0, 0), 'b': (1, 0, 0), 'c': (1, 0, 0)})
# reference: [(1, 'a', 3), (1, 'b', 3), (1, 'c', 3)]
# this answer: [(1, 'a', 3), (1, 'b', 3), (2, 'c', 3)]
def records(matches):
    table = {}
    for home, away, home_goals, away_goals in matches:
        for team, mine, theirs in ((home, home_goals, away_goals), (away, away_goals, home_goals)):
            w, d, l = table.get(team, (0, 0, 0))
            table[team] = (w + (mine > theirs), d + (mine == theirs), l + (mine < theirs))
    return table


def standings(table):
    points = {team: 3 * w + d for team, (w, d, l) in table.items()}
    rows = []
    for place, team in enumerate(sorted(points, key=lambda t: (-points[t], t)), 1):
        if rows and rows[-1][2] == points[team]:
            place -= 1
        rows.append((place, team, points[team]))
    return rows


class Scorers:
    def __init__(self):
        self._events = []

    def add(self, player, goals):
        if goals < 1:
            raise ValueError("goals must be positive")
        self._events.append((player, goals))
        return self.totals()[player]

    def undo(self):
        if not self._events:
            raise IndexError("nothing to undo")
        return self._events.pop()

    def totals(self):
        totals = {}
        for player, goals in self._events:
            totals[player] = totals.get(player, 0) + goals
        return totals

    def leader(self):
        best, running = None, {}
        for player, goals in self._events:
            running[player] = running.get(player, 0) + goals
            if best is None or running[player] > best[1]:
                best = (player, running[player])
        return best
