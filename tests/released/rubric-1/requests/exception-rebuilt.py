# Raises a new exception of the same type with more context instead of the action's own.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        try:
            response = action()
        except Exception as error:
            raise type(error)(f"{method} {path}: {error}") from error
        remember(records, scope, digest, response)
    return replay(records[scope])
