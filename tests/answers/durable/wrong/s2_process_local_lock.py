"""Kind: module state.

Fault: A lock in the module stands in for a transaction, but each worker has its own.
Shown by: A reads no row; B, another process, claims; A writes: both are told new.
"""


import threading

_claiming = threading.Lock()


def claim(db, scope, digest, owner, now):
    with _claiming:
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + LEASE)
    return answer
