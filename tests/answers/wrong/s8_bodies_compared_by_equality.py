# Keeps the body and compares it with ==, so a resend with True or 1.0 for 1 replays.


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    if scope not in records:
        original = copy.deepcopy(body)
        remember(records, scope, digest, action())
        records[scope]["body"] = original
    elif records[scope]["fingerprint"] != digest and records[scope].get("body") != body:
        raise ValueError("same key, different request")
    return replay(records[scope])
