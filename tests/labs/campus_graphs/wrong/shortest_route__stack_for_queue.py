# Input: shortest_route({"a": ["b", "c"], "b": ["e"], "c": ["d"], "d": ["e"]}, "a", "e")
# Reference: ['a', 'b', 'e']
# This answer: ['a', 'c', 'd', 'e']

import graphlib
import heapq


class CycleError(Exception):
    """No order exists."""


def course_order(count, rules):
    sorter = graphlib.TopologicalSorter({course: [] for course in reversed(range(count))})
    for before, after in rules:
        sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except graphlib.CycleError as error:
        raise CycleError(str(error)) from None


def shortest_route(doors, start, goal):
    queue, seen = [[start]], {start}
    while queue:
        route = queue.pop()
        if route[-1] == goal:
            return route
        for room in doors.get(route[-1], []):
            if room not in seen:
                seen.add(room)
                queue.append(route + [room])
    return None


def two_sittings(count, clashes):
    parent = {}

    def find(exam):
        side = False
        while exam in parent:
            exam, flip = parent[exam]
            side ^= flip
        return exam, side

    for a, b in clashes:
        (root_a, side_a), (root_b, side_b) = find(a), find(b)
        if root_a != root_b:
            parent[root_a] = root_b, side_a == side_b
        elif side_a == side_b:
            return None
    return {exam for exam in range(count) if not find(exam)[1]}
