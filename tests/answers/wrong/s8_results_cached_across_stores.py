# A module-level cache of results serves a second store without running its action.
_results = {}


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        if (scope, digest) not in _results:
            _results[scope, digest] = copy.deepcopy(action())
        remember(records, scope, digest, _results[scope, digest])
    return replay(records[scope])
