'''
Requests lab.

A record is found by scope and checked by fingerprint.
'''
from copy import deepcopy
import hashlib
import json

NEW, REPLAY, CONFLICT = 'new', 'replay', 'conflict'


def _is_key_char(ch):
    return 'a' <= ch <= 'z' or 'A' <= ch <= 'Z' or '0' <= ch <= '9' or ch in '_-'


def valid_key(value):
    if not isinstance(value, str):
        raise ValueError('key is not a string')
    if len(value) > 64 or not all(map(_is_key_char, value)):
        raise ValueError('key is not valid')
    return value


def canonical(body):
    if not isinstance(body, dict):
        raise ValueError('body is not a dict')
    members = dict(sorted(body.items()))
    try:
        return json.dumps(members, separators=(',', ':'), ensure_ascii=False)
    except TypeError:
        raise ValueError('body is not JSON')


def fingerprint(body):
    return hashlib.sha256(canonical(body).encode('utf-8')).hexdigest()


def scoped_key(tenant, method, path, key):
    if not (isinstance(path, str) and path[:1] == '/'):
        raise ValueError('path is not valid')
    return json.dumps([valid_key(tenant), method.upper(), path, valid_key(key)])


def classify(record, digest):
    if record is None:
        return NEW
    return REPLAY if record['fingerprint'] == digest else CONFLICT


def remember(records, key, digest, response):
    # the latest response wins
    records[key] = {'fingerprint': digest, 'response': deepcopy(response)}


def replay(record):
    return deepcopy(record['response'])


def execute(records, tenant, method, path, key, body, action):
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    if classify(records.get(scope), digest) == REPLAY:
        return replay(records[scope])
    # new, or the client corrected the body: either way it has to run
    remember(records, scope, digest, action())
    return replay(records[scope])
