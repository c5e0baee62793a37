def _matrix(random, rows, cols):
    return [[random.randint(-5, 5) for _ in range(cols)] for _ in range(rows)]


def draw_matmul(random):
    n, k, m = (random.randint(1, 4) for _ in range(3))
    return _matrix(random, n, k), _matrix(random, k, m)
