# Caches the serialised response by fingerprint, so two records of one body give one response.
_texts = {}


def replay(record):
    digest = record.get("fingerprint")
    if digest is None:
        return copy.deepcopy(record["response"])
    if digest not in _texts:
        _texts[digest] = json.dumps(record["response"])
    return json.loads(_texts[digest])
