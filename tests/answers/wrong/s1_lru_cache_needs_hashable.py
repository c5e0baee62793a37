# lru_cache hashes the argument first, so a list or a dict is a TypeError.
from functools import lru_cache


@lru_cache(maxsize=1024)
def valid_key(value):
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value
