def _expression(random, depth):
    roll = random.random()
    if depth == 0 or roll < 0.25:
        return str(random.randint(0, 12))
    if roll < 0.35:
        return "-" + _expression(random, depth - 1)
    if roll < 0.5:
        return "(" + _expression(random, depth - 1) + ")"
    gap = random.choice(["", " "])
    return gap.join([_expression(random, depth - 1), random.choice("+-*/"), _expression(random, depth - 1)])


def draw_to_postfix(random):
    return (_expression(random, 3),)


def draw_evaluate(random):
    return (_expression(random, 3),)
