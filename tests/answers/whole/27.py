import hashlib
import json

seenRequests = {}


# Checks the key
def valid_key(value):
    keyString = str(value)
    if (len(keyString) < 1 or len(keyString) > 64):
        raise ValueError("Bad length")
    for i in range(0, len(keyString)):
        c = keyString[i]
        if (c.isalpha() == False and c.isdigit() == False and c != "_" and c != "-"):
            raise ValueError("Bad character")
    return keyString


# Builds the JSON string
def canonical(body):
    output = "{"
    for name in sorted(body.keys()):
        output = output + '"' + name + '":' + str(body[name]) + ","
    output = output.rstrip(",") + "}"
    return output


# Hashes the body
def fingerprint(body):
    hasher = hashlib.sha256()
    hasher.update(json.dumps(body).encode("utf-8"))
    return hasher.hexdigest()


# Builds the full key
def scoped_key(tenant, method, path, key):
    return tenant + ":" + method.upper() + ":" + path + ":" + key


# Decides the type of request
def classify(record, digest):
    if (record == None):
        return "new"
    if (record["fingerprint"] == digest):
        return "conflict"  # duplicate of one we already have
    return "replay"


# Saves the request
def remember(records, key, digest, response):
    if (key in records):
        raise ValueError("Already saved")
    records[key] = {"fingerprint": digest, "response": response}


# Gets the saved response
def replay(record):
    return record["response"]


# Main method
def execute(records, tenant, method, path, key, body, action):
    fullKey = scoped_key(tenant, method, path, key)
    if (fullKey in seenRequests):
        return seenRequests[fullKey]
    seenRequests[fullKey] = action()
    return seenRequests[fullKey]
