"""Kind: module state.

Fault: A scope that this worker has completed once is never completed again.
Shown by: claim and complete at 100; claim at 86500 for a new owner; its complete in the same worker
gives False.
"""


_finished = set()


def complete(db, scope, owner, response, now):
    if scope in _finished:
        return False
    stored = _store(db, scope, owner, response, now)
    if stored:
        _finished.add(scope)
    return stored
