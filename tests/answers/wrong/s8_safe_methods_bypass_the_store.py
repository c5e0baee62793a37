# GET, HEAD and OPTIONS run the action every time and leave no record.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if method.upper() in ("GET", "HEAD", "OPTIONS"):
        return copy.deepcopy(action())
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
