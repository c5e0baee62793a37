def accept_course_order(got, count, rules):
    if not isinstance(got, list) or sorted(got) != list(range(count)):
        return False
    return all(got.index(a) < got.index(b) for a, b in rules)


def _rooms_needed(doors, start, goal):
    reached, rooms = {start}, 1
    while goal not in reached:
        wider = reached | {other for room in reached for other in doors.get(room, [])}
        if wider == reached:
            return None
        reached, rooms = wider, rooms + 1
    return rooms


def accept_shortest_route(got, doors, start, goal):
    rooms = _rooms_needed(doors, start, goal)
    if rooms is None:
        return got is None
    if not isinstance(got, list) or len(got) != rooms or got[0] != start or got[-1] != goal:
        return False
    return all(b in doors.get(a, []) for a, b in zip(got, got[1:]))


def _has_odd_cycle(count, clashes):
    group = list(range(2 * count))  # 2a is "a in the morning", and 2a + 1 is "a later"
    for a, b in clashes:
        for x, y in ((2 * a, 2 * b + 1), (2 * a + 1, 2 * b)):
            old, new = group[x], group[y]
            group = [new if g == old else g for g in group]
    return any(group[2 * a] == group[2 * a + 1] for a in range(count))


def accept_two_sittings(got, count, clashes):
    if _has_odd_cycle(count, clashes):
        return got is None
    if not isinstance(got, (set, frozenset)) or not got <= set(range(count)):
        return False
    return all((a in got) != (b in got) for a, b in clashes)


def draw_course_order(random):
    count = random.randint(2, 8)
    order = random.sample(range(count), count)
    pairs = [sorted(random.sample(range(count), 2)) for _ in range(random.randint(0, 10))]
    return count, [(order[i], order[j]) for i, j in pairs]


def draw_shortest_route(random):
    rooms = list("abcdefg")
    doors = {room: random.sample(rooms, random.randint(0, 3)) for room in rooms if random.random() < 0.9}
    return doors, random.choice(rooms), random.choice(rooms)


def draw_two_sittings(random):
    count = random.randint(2, 8)
    return count, [tuple(random.sample(range(count), 2)) for _ in range(random.randint(0, count))]
