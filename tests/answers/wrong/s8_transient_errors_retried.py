# Runs the action a second time after a TimeoutError or a ConnectionError.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        try:
            response = action()
        except (TimeoutError, ConnectionError):
            response = action()
        remember(records, scope, digest, response)
    return replay(records[scope])
