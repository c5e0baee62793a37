import json

def valid_key(value):
    ok = True
    for c in value:
        if not (c.isalnum() or c == "_" or c == "-"):
            ok = False
    if len(value) < 1 or len(value) > 64:
        ok = False
    return ok

def canonical(body):
    return json.dumps(body)

def fingerprint(body):
    return hash(canonical(body))

def scoped_key(tenant, method, path, key):
    pass

def classify(record, digest):
    pass

def remember(records, key, digest, response):
    pass

def replay(record):
    pass

def execute(records, tenant, method, path, key, body, action):
    # runs the request
    return action()
