# lab 5 - requests
# it works like a cache, if we saw the key we send the old answer


def valid_key(value):
    if type(value) != str or value == "":
        raise ValueError
    return value


def canonical(body):
    return str(sorted(body.items()))


def fingerprint(body):
    return hex(abs(hash(canonical(body))))[2:].zfill(64)


def scoped_key(tenant, method, path, key):
    return method.upper() + " " + path + " " + key


def classify(record, digest):
    if record == None:
        return "new"
    return "replay"


def remember(records, key, digest, response):
    records[key] = {"fingerprint": digest, "response": response}


def replay(record):
    return record["response"]


def execute(records, tenant, method, path, key, body, action):
    if key in records:
        return replay(records[key])
    answer = action()
    remember(records, key, fingerprint(body), answer)
    return answer
