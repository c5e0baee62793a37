"""Each step has several right results."""


def _nodes(edges):
    return {n for edge in edges for n in edge}


def accept_topo_order(got, edges):
    if not isinstance(got, list) or len(got) != len(_nodes(edges)) or set(got) != _nodes(edges):
        return False
    return all(got.index(u) < got.index(v) for u, v in edges)


def accept_shortest_path(got, edges, start, goal):
    reached, hops = {start}, 0
    while goal not in reached:
        more = {v for u, v in edges if u in reached} - reached
        if not more:
            return got is None
        reached |= more
        hops += 1
    return (
        isinstance(got, list)
        and len(got) == hops + 1
        and got[0] == start
        and got[-1] == goal
        and all(pair in edges for pair in zip(got, got[1:]))
    )


def _has_odd_cycle(edges):
    both = set(edges) | {(v, u) for u, v in edges}
    for node in _nodes(edges):
        seen = {(node, 0)}
        while True:
            more = {(v, 1 - p) for u, v in both for p in (0, 1) if (u, p) in seen} - seen
            if not more:
                break
            seen |= more
        if (node, 1) in seen:
            return True
    return False


def accept_two_colour(got, edges):
    if got is None:
        return _has_odd_cycle(edges)
    return (
        isinstance(got, dict)
        and set(got) == _nodes(edges)
        and all(c in (0, 1) for c in got.values())
        and all(got[u] != got[v] for u, v in edges)
    )
