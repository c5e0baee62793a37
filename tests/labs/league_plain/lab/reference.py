"""A football league. A win earns 3 points, and a draw 1."""


def records(matches):
    """From a list of (home, away, home_goals, away_goals), make a dict that gives each
    team that played its (wins, draws, losses).

    >>> records([("ajax", "psv", 2, 1), ("psv", "az", 0, 0)]) == {
    ...     "ajax": (1, 0, 0), "psv": (0, 1, 1), "az": (0, 1, 0)}
    True
    """
    table = {}
    for home, away, home_goals, away_goals in matches:
        assert home != away and home_goals >= 0 and away_goals >= 0
        for team, mine, theirs in ((home, home_goals, away_goals), (away, away_goals, home_goals)):
            w, d, l = table.get(team, (0, 0, 0))
            table[team] = (w + (mine > theirs), d + (mine == theirs), l + (mine < theirs))
    return table


def standings(table):
    """From a dict of team: (wins, draws, losses), list (rank, team, points), best first.
    Teams level on points are in order of name, as Python sorts strings, and share a rank.
    The ranks after them are skipped: 1, 2, 2, 4.

    >>> standings({"psv": (0, 1, 1), "ajax": (2, 0, 0)})
    [(1, 'ajax', 6), (2, 'psv', 1)]
    """
    assert all(n >= 0 for record in table.values() for n in record)
    points = {team: 3 * w + d for team, (w, d, l) in table.items()}
    rows = []
    for place, team in enumerate(sorted(points, key=lambda t: (-points[t], t)), 1):
        if rows and rows[-1][2] == points[team]:
            place = rows[-1][0]
        rows.append((place, team, points[team]))
    return rows


class Scorers:
    """The race for top scorer.

    >>> s = Scorers()
    >>> s.add("kim", 2)
    2
    >>> s.add("lee", 3)
    3
    >>> s.leader()
    ('lee', 3)
    >>> s.undo()
    ('lee', 3)
    >>> s.totals()
    {'kim': 2}
    """

    def __init__(self):
        self._events = []

    def add(self, player, goals):
        """Record goals, and return the player's total. Fewer than 1 is a ValueError."""
        if goals < 1:
            raise ValueError("goals must be positive")
        self._events.append((player, goals))
        return self.totals()[player]

    def undo(self):
        """Take back the latest add that still stands, and return its (player, goals).
        Raise IndexError if there is none."""
        if not self._events:
            raise IndexError("nothing to undo")
        return self._events.pop()

    def totals(self):
        """A dict of the players who have goals."""
        totals = {}
        for player, goals in self._events:
            totals[player] = totals.get(player, 0) + goals
        return totals

    def leader(self):
        """(player, total) for the most goals, or None if nobody has any.
        In a tie, the player who reached that total first leads."""
        best, running = None, {}
        for player, goals in self._events:
            running[player] = running.get(player, 0) + goals
            if best is None or running[player] > best[1]:
                best = (player, running[player])
        return best
