# The first call stores a copy but returns the action's own object.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "replay":
        return replay(records[scope])
    response = action()
    remember(records, scope, digest, response)
    return response
