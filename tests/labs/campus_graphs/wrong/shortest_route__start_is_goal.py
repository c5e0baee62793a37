# Input: shortest_route({"a": []}, "a", "a")
# Reference: ['a']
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
    queue, seen = [[here]], {here}
    for route in queue:
        for room in building.get(route[-1], []):
            if room == there:
                return route + [room]
            if room not in seen:
                seen.add(room)
                queue.append(route + [room])
    return None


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
