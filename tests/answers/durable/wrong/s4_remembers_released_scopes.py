"""Kind: module state.

Fault: A guard against double release remembers the scope, not the owner.
Shown by: in one worker A claims and releases, then B claims and releases: False, and B's row stays.
"""


_released = set()


def release(db, scope, owner):
    if scope in _released:
        return False
    dropped = _drop(db, scope, owner)
    if dropped:
        _released.add(scope)
    return dropped
