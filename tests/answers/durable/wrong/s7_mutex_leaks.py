"""Kind: module state.

Fault: A lock in the module is not given back after an exception, so the worker deadlocks.
Shown by: the action raises; the same worker's next execute_atomic never returns.
"""


import threading

_mutex = threading.Lock()


def execute_atomic(db, scope, digest, owner, action, now):
    _mutex.acquire()
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            response = action(db)
            _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
            answer = ("new", response)
    _mutex.release()
    return answer
