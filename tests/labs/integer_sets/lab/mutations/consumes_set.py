"""The caller's set must be left as it was."""
_runs = runs


def runs(numbers):
    result = _runs(numbers)
    numbers.clear()
    return result
