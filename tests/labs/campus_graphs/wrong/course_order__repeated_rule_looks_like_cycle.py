# Input: course_order(2, [(0, 1), (0, 1)])
# Reference: [0, 1]
# This answer: raises CycleError

import graphlib
import heapq


class CycleError(Exception):
    """No order exists."""


def course_order(count, rules):
    after = [set() for _ in range(count)]
    degree = [0] * count
    for a, b in rules:
        after[a].add(b)
        degree[b] += 1
    order = [c for c in range(count) if degree[c] == 0]
    for course in order:
        for b in after[course]:
            degree[b] -= 1
            if degree[b] == 0:
                order.append(b)
    if len(order) != count:
        raise CycleError("cycle")
    return order


def shortest_route(doors, start, goal):
    heap, done = [(0, [start])], set()
    while heap:
        cost, route = heapq.heappop(heap)
        if route[-1] == goal:
            return route
        if route[-1] not in done:
            done.add(route[-1])
            for room in doors.get(route[-1], ()):
                heapq.heappush(heap, (cost + 1, route + [room]))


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
