# Leaves out the response's members that begin with "_", taking them for private fields.


def replay(record):
    response = copy.deepcopy(record["response"])
    if isinstance(response, dict):
        return {name: value for name, value in response.items() if not name.startswith("_")}
    return response
