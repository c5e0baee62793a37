class CycleError(Exception):
    pass


def topo_order(arcs):
    done, active, out = set(), set(), []

    def visit(n):
        if n in active:
            raise CycleError(n)
        if n in done:
            return
        active.add(n)
        for a, b in arcs:
            if a == n:
                visit(b)
        active.remove(n)
        done.add(n)
        out.append(n)

    for a, _ in arcs:
        visit(a)
    return out[::-1]


def shortest_path(arcs, src, dst):
    # Search backwards from the destination.
    after, level = {dst: None}, {dst}
    while level:
        fresh = {a: b for a, b in arcs if b in level and a not in after}
        after.update(fresh)
        level = set(fresh)
    if src not in after:
        return None
    path, n = [], src
    while n is not None:
        path.append(n)
        n = after[n]
    return path


def two_colour(arcs):
    parent = {}

    def find(x):
        while parent.setdefault(x, x) != x:
            x = parent[x]
        return x

    for a, b in arcs:
        for side in (0, 1):
            x, y = find((a, side)), find((b, 1 - side))
            parent[x] = y
    nodes = {n for arc in arcs for n in arc}
    if any(find((n, 0)) == find((n, 1)) for n in nodes):
        return None
    return {n: find((n, 0)) < find((n, 1)) for n in nodes}
