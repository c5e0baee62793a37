# Copies once per record and hands that same copy to every caller.
_copies = {}


def replay(record):
    if id(record) not in _copies:
        _copies[id(record)] = (record, copy.deepcopy(record["response"]))
    return _copies[id(record)][1]
