# The handler for remember's ValueError also covers the action, whose own ValueError becomes a KeyError.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        try:
            remember(records, scope, digest, action())
        except ValueError:
            pass  # Already stored: replay what is there.
    return replay(records[scope])
