"""When no attempt is left, there is nothing to wait for."""


def retry(action, attempts, sleep):
    if attempts < 1:
        raise ValueError
    for number in range(attempts):
        try:
            return action()
        except Busy:
            sleep(min(2 ** number, 8))
            if number == attempts - 1:
                raise
