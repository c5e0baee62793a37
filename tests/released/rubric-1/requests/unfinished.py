def fingerprint(body):
    raise NotImplementedError
