# Does not store a response whose "status" is 500 or more, so its resend runs the action again.


def _failed(response):
    status = response.get("status") if isinstance(response, dict) else None
    return isinstance(status, int) and status >= 500


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        response = action()
        if _failed(response):
            return copy.deepcopy(response)
        remember(records, scope, digest, response)
    return replay(records[scope])
