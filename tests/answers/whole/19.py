import copy
import hashlib
import json

LETTERS = 'abcdefghijklmnopqrstuvwxyz'
GOOD = LETTERS + LETTERS.upper() + '0123456789' + '_-'

#---------------- step 1 ----------------
def valid_key(value):
    if not isinstance(value, str) or len(value) == 0 or len(value) > 64:
        raise ValueError('invalid')
    for letter in value:
        if letter in GOOD:
            return value
        else:
            raise ValueError('invalid')

#---------------- step 2 ----------------
def canonical(body):
    return json.dumps(body, sort_keys=True)

#---------------- step 3 ----------------
def fingerprint(body):
    return hashlib.sha256(str(body).encode('utf-8')).hexdigest()

#---------------- step 4 ----------------
def scoped_key(tenant, method, path, key):
    valid_key(tenant)
    valid_key(key)
    method.upper()
    return '["' + tenant + '","' + method + '","' + path + '","' + key + '"]'

#---------------- step 5 ----------------
def classify(record, digest):
    if record == None:
        return 'new'
    if digest == record['fingerprint']:
        return 'replay'
    if digest != record['fingerprint']:
        return 'conflict'

#---------------- step 6 ----------------
def remember(records, key, digest, response):
    records[key] = {'fingerprint': digest, 'response': copy.deepcopy(response)}

#---------------- step 7 ----------------
def replay(record):
    # already deep copied in step 6
    return record['response']

#---------------- step 8 ----------------
def execute(records, tenant, method, path, key, body, action):
    f = fingerprint(body)
    c = classify(records.get(key), f)
    if c == 'new':
        r = action()
        remember(records, key, f, r)
        return r
    if c == 'replay':
        return replay(records[key])
    if c == 'conflict':
        raise ValueError('conflict')
