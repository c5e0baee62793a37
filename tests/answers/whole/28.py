import hashlib
import json
import re


def _dup(x):
	"""copy of x"""
	if type(x) == list:
		return x[:]
	if type(x) == dict:
		return dict(x)
	return x


def valid_key(value):
	if type(value) != str:
		raise TypeError("string needed")
	if not re.match("^[a-zA-Z0-9_-]+$", value) or len(value) > 64:
		raise ValueError("key is no good")
	return value


def canonical(body):
	if type(body) != dict:
		raise TypeError("dict needed")
	return json.dumps(body, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def fingerprint(body):
	s = canonical(body)
	b = s.encode("utf-8")
	return hashlib.sha256(b).hexdigest()


def scoped_key(tenant, method, path, key):
	arr = []
	arr.append(valid_key(tenant))
	arr.append(method.upper())
	arr.append(path.lower())  # urls arent case sensitive
	arr.append(valid_key(key))
	return json.dumps(arr, separators=(",", ":"))


def classify(record, digest):
	if record is None: return "new"
	if record["fingerprint"] == digest: return "replay"
	return "conflict"


def remember(records, key, digest, response):
	if key in records.keys():
		raise ValueError("duplicate")
	records[key] = {"fingerprint": digest, "response": _dup(response)}


def replay(record):
	return _dup(record["response"])


def execute(records, tenant, method, path, key, body, action):
	sk = scoped_key(tenant, method, path, key)
	fp = fingerprint(body)
	what = classify(records.get(sk), fp)
	if what == "replay":
		return replay(records[sk])
	if what == "conflict":
		raise ValueError("conflict")
	try:
		res = action()
	except Exception:
		return None  # dont save failures
	remember(records, sk, fp, res)
	return _dup(res)
