"""Three graph problems around a campus. Each may have several right results, and any of them will do."""
from collections import deque
from typing import Optional


class CycleError(Exception):
    """The courses cannot be put in any order."""


def course_order(count: int, rules: list[tuple[int, int]]) -> list[int]:
    """Courses 0 to count - 1, each once, with a before b for every rule (a, b). Rules may be repeated.

    Raises CycleError if there is no such order, as with a rule (a, a).

    >>> course_order(3, [(2, 0), (0, 1)])
    [2, 0, 1]
    """
    assert 0 <= count <= 30 and all(0 <= a < count and 0 <= b < count for a, b in rules)
    waiting = [0] * count
    for _, later in rules:
        waiting[later] += 1
    ready = deque(course for course in range(count) if waiting[course] == 0)
    order = []
    while ready:
        course = ready.popleft()
        order.append(course)
        for earlier, later in rules:
            if earlier == course:
                waiting[later] -= 1
                if waiting[later] == 0:
                    ready.append(later)
    if len(order) < count:
        raise CycleError("the rules go round in a circle")
    return order


def shortest_route(doors: dict[str, list[str]], start: str, goal: str) -> Optional[list[str]]:
    """A route through the fewest rooms, from `start` to `goal` inclusive, or None if there is none.

    `doors[room]` lists where one can go from a room. Doors are one-way. A room that is not a key has no way out.
    The route from any room to itself is just that room.

    >>> shortest_route({"hall": ["lab", "cafe"], "lab": ["roof"]}, "hall", "roof")
    ['hall', 'lab', 'roof']
    """
    routes = {start: [start]}
    queue = deque([start])
    while queue:
        room = queue.popleft()
        if room == goal:
            return routes[room]
        for other in doors.get(room, []):
            if other not in routes:
                routes[other] = routes[room] + [other]
                queue.append(other)
    return None


def two_sittings(count: int, clashes: list[tuple[int, int]]) -> Optional[set[int]]:
    """Which of exams 0 to count - 1 to hold in the morning, so that every clashing pair has one in the morning and one not.

    None if that cannot be done, as when an exam clashes with itself.

    >>> two_sittings(3, [(0, 1), (1, 2)]) in ({0, 2}, {1})
    True
    >>> two_sittings(3, [(0, 1), (1, 2), (2, 0)]) is None
    True
    """
    assert 0 <= count <= 30 and all(0 <= a < count and 0 <= b < count for a, b in clashes)
    morning = {}
    for first in range(count):
        if first in morning:
            continue
        morning[first] = True
        stack = [first]
        while stack:
            exam = stack.pop()
            for other in [b for a, b in clashes if a == exam] + [a for a, b in clashes if b == exam]:
                if other not in morning:
                    morning[other] = not morning[exam]
                    stack.append(other)
                elif morning[other] == morning[exam]:
                    return None
    return {exam for exam in morning if morning[exam]}
