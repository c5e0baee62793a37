"""Keyword arguments: settings, URLs and searches."""
from typing import Union


def configure(defaults: dict[str, int], **overrides: int) -> dict[str, int]:
    """A new dict of the defaults with the overrides applied. A name not in defaults is a KeyError.

    >>> configure({"width": 80, "depth": 2}, width=40) == {"width": 40, "depth": 2}
    True
    """
    for name in overrides:
        if name not in defaults:
            raise KeyError(name)
    return {**defaults, **overrides}


def build_url(base: str, **kwargs: Union[int, str, None]) -> str:
    """base, then "?" and name=value pairs sorted by name and joined by "&". None values are left out. No pairs, no "?". Nothing is escaped.

    >>> build_url("/find", page=2, q="cat")
    '/find?page=2&q=cat'
    """
    pairs = [f"{k}={kwargs[k]}" for k in sorted(kwargs) if kwargs[k] is not None]
    return base + "?" + "&".join(pairs) if pairs else base


def where(rows: list[dict[str, int]], **criteria: int) -> list[int]:
    """Indexes of the rows that have every named field with the value given.

    >>> where([{"age": 3, "legs": 4}, {"age": 5, "legs": 2}], age=5)
    [1]
    """
    return [i for i, row in enumerate(rows) if all(k in row and row[k] == v for k, v in criteria.items())]
