"""Kind: module state.

Fault: Responses are remembered in the module, with no expiry.
Shown by: a call at 100; the same worker's call at 86500 replays instead of running the action.
"""


_done = {}


def execute_atomic(db, scope, digest, owner, action, now):
    if (scope, digest) in _done:
        return ("replay", json.loads(_done[scope, digest]))
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    _done[scope, digest] = json.dumps(response)
    return ("new", response)
