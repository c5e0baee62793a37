import json, hashlib, re

def valid_key(value):
  try:
    if re.match("[A-Za-z0-9_-]+", value) and len(value) <= 64:
      return value
    raise ValueError("bad key")
  except Exception as e:
    print("Error:", e)
    return None

def canonical(body):
  try:
    return json.dumps(body, sort_keys=True)
  except Exception as e:
    print("Error:", e)
    return ""

def fingerprint(body):
  return hashlib.md5(canonical(body).encode()).hexdigest()

def scoped_key(tenant, method, path, key):
  return str([tenant, method.upper(), path, key])

def classify(record, digest):
  if not record:
    return "new"
  if record == digest:
    return "replay"
  return "conflict"

def remember(records, key, digest, response):
  records.update({key: {"fingerprint": digest, "response": response}})
  return records

def replay(record):
  try:
    return dict(record["response"])
  except Exception:
    return record["response"]

def execute(records, tenant, method, path, key, body, action):
  try:
    result = action()
    k = scoped_key(tenant, method, path, key)
    if classify(records.get(k), fingerprint(body)) == "new":
      remember(records, k, fingerprint(body), result)
    return replay(records[k])
  except Exception as e:
    print("Error:", e)
