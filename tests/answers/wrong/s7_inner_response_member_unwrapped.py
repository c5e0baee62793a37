# Unwraps in a loop, so a response with a member named "response" loses its outer object.


def replay(record):
    value = record
    while isinstance(value, dict) and "response" in value:
        value = value["response"]
    return copy.deepcopy(value)
