# Assumes that a string response may be serialised JSON and decodes it when it can.


def replay(record):
    response = record["response"]
    if isinstance(response, str):
        try:
            return json.loads(response)
        except ValueError:
            return response
    return copy.deepcopy(response)
