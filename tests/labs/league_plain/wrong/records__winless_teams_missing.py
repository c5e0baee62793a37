# Differs on:
#   records([('a', 'b', 1, 0)])
# reference: {'a': (1, 0, 0), 'b': (0, 0, 1)}
# this answer: {'a': (1, 0, 0)}
def records(matches: list) -> dict:
    won, drew, lost = [], [], []
    for match in matches:
        if match[2] == match[3]:
            drew += [match[0], match[1]]
        elif match[2] > match[3]:
            won.append(match[0])
            lost.append(match[1])
        else:
            won.append(match[1])
            lost.append(match[0])
    return {t: (won.count(t), drew.count(t), lost.count(t)) for t in won + drew}


def standings(table: dict) -> list:
    names = sorted(table)
    names.sort(key=lambda t: 3 * table[t][0] + table[t][1], reverse=True)
    scores = [3 * table[t][0] + table[t][1] for t in names]
    return [(scores.index(p) + 1, t, p) for t, p in zip(names, scores)]


class NothingToUndo(IndexError):
    pass


class Scorers:
    def __init__(self):
        self.by_player = {}
        self.time = 0

    def add(self, who: str, count: int) -> int:
        if count < 1:
            raise ValueError("count")
        self.time += 1
        self.by_player.setdefault(who, []).append((self.time, count))
        return self._total(who)

    def _total(self, who):
        return sum(c for _, c in self.by_player[who])

    def _last(self, who):
        return self.by_player[who][-1][0]

    def undo(self):
        if not self.by_player:
            raise NothingToUndo()
        who = max(self.by_player, key=self._last)
        _, count = self.by_player[who].pop()
        if not self.by_player[who]:
            del self.by_player[who]
        return (who, count)

    def totals(self):
        return {who: self._total(who) for who in self.by_player}

    def leader(self):
        if self.by_player:
            who = min(self.by_player, key=lambda p: (-self._total(p), self._last(p)))
            return (who, self._total(who))
