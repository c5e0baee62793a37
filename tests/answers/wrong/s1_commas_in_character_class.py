# Separates the ranges of the character class with commas, which lets a comma into a key.
_KEY = re.compile(r"[A-Z,a-z,0-9,_-]{1,64}")


def valid_key(value):
    if isinstance(value, str) and _KEY.fullmatch(value):
        return value
    raise ValueError("bad key")
