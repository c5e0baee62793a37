def key(record):
    raise NotImplementedError
