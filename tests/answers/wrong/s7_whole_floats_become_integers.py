# Copies through JSON and tidies numbers on the way, so 1.0 comes back as 1.


def _number(text):
    value = float(text)
    return int(value) if value.is_integer() else value


def replay(record):
    return json.loads(json.dumps(record["response"]), parse_float=_number)
