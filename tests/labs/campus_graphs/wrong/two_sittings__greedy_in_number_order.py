# Input: two_sittings(4, [(0, 2), (2, 3), (3, 1)])
# Reference: {0, 3}
# This answer: None

class CycleError(Exception):
    def __init__(self, message="cycle"):
        super().__init__(message)


def course_order(num_courses, prereqs):
    todo = set(range(num_courses))
    plan = []
    while todo:
        free = todo - {b for a, b in prereqs if a in todo}
        if not free:
            raise CycleError()
        plan.append(max(free))
        todo.remove(plan[-1])
    return plan


def shortest_route(building, here, there):
    # work backwards from the goal, one ring at a time
    towards = {there: None}
    while here not in towards:
        ring = {room: nxt for room in building if room not in towards for nxt in building[room] if nxt in towards}
        if not ring:
            return None
        towards.update(ring)
    route = [here]
    while route[-1] != there:
        route.append(towards[route[-1]])
    return route


def two_sittings(num_exams, pairs):
    am, pm = set(), set()
    for exam in range(num_exams):
        rivals = {b for a, b in pairs if a == exam} | {a for a, b in pairs if b == exam}
        if exam in rivals:
            return None
        if not rivals & am:
            am.add(exam)
        elif not rivals & pm:
            pm.add(exam)
        else:
            return None
    return am
