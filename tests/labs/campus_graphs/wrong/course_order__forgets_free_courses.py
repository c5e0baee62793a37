# Input: course_order(3, [(0, 1)])
# Reference: [0, 2, 1]
# This answer: [0, 1]

class CycleError(Exception):
    def __init__(self, message="cycle"):
        super().__init__(message)


def course_order(num_courses, prereqs):
    todo = {course for rule in prereqs for course in rule}
    plan = []
    while todo:
        free = todo - {b for a, b in prereqs if a in todo}
        if not free:
            raise CycleError()
        plan += sorted(free)
        todo -= free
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
    both_ways = list(pairs) + [(b, a) for a, b in pairs]
    for exam in range(num_exams - 1, -1, -1):
        if exam not in am | pm:
            pm.add(exam)
            size = 0
            while size != len(am) + len(pm):
                size = len(am) + len(pm)
                am |= {b for a, b in both_ways if a in pm}
                pm |= {b for a, b in both_ways if a in am}
    return None if am & pm else am
