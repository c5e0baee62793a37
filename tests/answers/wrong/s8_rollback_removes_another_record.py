# Rolls back a failed action with popitem, which removes the previous request's record.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        try:
            remember(records, scope, digest, action())
        except Exception:
            if records:
                records.popitem()
            raise
    return replay(records[scope])
