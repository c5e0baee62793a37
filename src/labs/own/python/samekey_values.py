"""Python's values, to and from the JSON that `value.rs` describes."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing `typing` would cost a quarter of the start-up time.
if TYPE_CHECKING:
    from typing import Any

LARGEST_PLAIN = 1 << 62
DEEPEST = 80
MOST_NODES = 50_000
# An iterator may have no end, so only this many items are taken.
MOST_ITEMS = 100
# Python refuses to write a longer integer in decimal.
MOST_DECIMAL_BITS = 10_000
DAY = 86_400_000_000
# The ordinal of 1970-01-01.
EPOCH = 719_163
NESTED = frozenset([list, dict])
TOO_LARGE = {"too_large": None}


class Tagger:
    """Takes plain data out of values, and notes the lists, dicts and sets that it passes."""

    def __init__(self, records: dict[str, tuple[str, list[str]]], drains: bool = False) -> None:
        """`records` has the kind and the fields of each of the lab's classes."""
        self.records, self.drains, self.room = records, drains, MOST_NODES
        self.containers: list[object] = []

    def whole(self, value: Any) -> Any:
        try:
            return self.tag(value, DEEPEST)
        except TooLarge:
            return TOO_LARGE

    def tag(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is int and -LARGEST_PLAIN < value < LARGEST_PLAIN or kind is bool or value is None:
            return value
        if kind is str:
            self.spend(len(value) // 10, depth)
            return value
        if kind is list:
            self.containers.append(value)
            return self.each(value, depth)
        if kind is tuple:
            return {"tuple": self.each(value, depth)}
        if kind is dict:
            return self.pairs(value, depth)
        return self.unusual(value, depth)

    def pairs(self, value: Any, depth: int) -> Any:
        self.containers.append(value)
        return {"dict": list(zip(self.each(value.keys(), depth), self.each(value.values(), depth)))}

    def spend(self, nodes: int, depth: int) -> None:
        self.room -= nodes
        if self.room < 0 or depth < 0:
            raise TooLarge

    def each(self, items: Any, depth: int) -> list[Any]:
        self.spend(len(items), depth)
        tag, depth = self.tag, depth - 1
        return [it if type(it) is int and -LARGEST_PLAIN < it < LARGEST_PLAIN else tag(it, depth) for it in items]

    def unusual(self, value: Any, depth: int) -> Any:
        bases = [base.__name__ for base in type(value).__mro__]
        if "Enum" in bases:
            plain = self.tag(value.value, depth) if "int" in bases or "str" in bases else None
            return {"member": [bases[0], value.name or str(value.value), plain]}
        for name in bases:
            if name in self.records:
                kind, fields = self.records[name]
                return {"record": [name, kind, self.fields(value, fields, depth)]}
        if isinstance(value, float):
            return {"float": float.__repr__(value)}
        if isinstance(value, dict):
            return self.pairs(value, depth)
        if isinstance(value, (set, frozenset)):
            self.containers += [value] * isinstance(value, set)
            return {"set": sorted(self.each(value, depth), key=repr)}
        if isinstance(value, int):
            number = int.__add__(value, 0)
            self.spend(number.bit_length() // 32, depth)
            spelled = str if number.bit_length() < MOST_DECIMAL_BITS else hex
            return number if abs(number) < LARGEST_PLAIN else {"big": spelled(number)}
        if isinstance(value, (bytes, bytearray)):
            self.spend(len(value) // 10, depth)
            return {"bytes": value.hex()}
        for plain_type in (str, list, tuple):
            if isinstance(value, plain_type):
                return self.tag(plain_type(value), depth)
        return self.of_library(value, bases, depth)

    def fields(self, value: Any, names: list[str], depth: int) -> list[Any]:
        """Those that it has. One that is marked + is for an object inside another value, which no call can reach."""
        self.spend(len(names), depth)
        found = []
        for name in names:
            if name[0] == "+" and depth == DEEPEST:
                continue
            name = name.lstrip("+")
            try:
                field = {"repr()": repr, "str()": str}[name](value) if name[-1] == ")" else getattr(value, name)
            except Exception:
                continue
            found.append([name, self.tag(field, depth - 1)])
        return found

    def of_library(self, value: Any, bases: list[str], depth: int) -> Any:
        if "Decimal" in bases:
            return {"decimal": str(value)}
        if "Fraction" in bases:
            return {"fraction": self.each([value.numerator, value.denominator], depth)}
        if "complex" in bases:
            return {"record": ["complex", "data", self.fields(value, ["real", "imag"], depth)]}
        if "PurePath" in bases:
            return {"made": ["pathlib.PurePosixPath", value.as_posix()]}
        if type(value).__module__ == "datetime" and hasattr(value, "resolution"):
            return {"time": time_of(value, bases)}
        if "Mapping" in bases or "mappingproxy" in bases:
            return self.tag(dict(value), depth)
        is_iterator = hasattr(value, "__next__")
        if hasattr(value, "__iter__") and not isinstance(value, type) and (self.drains or not is_iterator):
            most = MOST_ITEMS if is_iterator else MOST_NODES
            items = [item for _, item in zip(range(most), value)]
            return {"items": [self.each(items, depth), len(items) == most]}
        return {"other": "a function" if callable(value) else f"an object of type {bases[0]}"}


class TooLarge(Exception):
    pass


def time_of(value: Any, bases: list[str]) -> list[Any]:
    """A unit, and a count of days or microseconds."""

    def span(delta: Any) -> int:
        micros: int = delta.days * DAY + delta.seconds * 1_000_000 + delta.microseconds
        return max(-LARGEST_PLAIN, min(micros, LARGEST_PLAIN))

    if "timedelta" in bases:
        return ["span", span(value)]
    if "datetime" not in bases and "date" in bases:
        return ["date", value.toordinal() - EPOCH]
    of_day = ((value.hour * 60 + value.minute) * 60 + value.second) * 1_000_000 + value.microsecond
    if "time" in bases:
        return ["time_of_day", of_day]
    local, offset = (value.toordinal() - EPOCH) * DAY + of_day, value.utcoffset()
    return ["date_time", local] if offset is None else ["utc", local - span(offset)]


def time_from(unit: str, count: int) -> Any:
    datetime = __import__("datetime")
    if unit == "date":
        return datetime.date.fromordinal(count + EPOCH)
    span = datetime.timedelta(microseconds=count)
    if unit == "span":
        return span
    moment = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc if unit == "utc" else None) + span
    return moment.time() if unit == "time_of_day" else moment


class Builder:
    """Makes values out of plain data. A subclass makes those that belong to a script, such as stubs."""

    def __init__(self) -> None:
        # The values so far that could be changed.
        self.made: list[Any] = []

    def find(self, name: str) -> Any:
        """One of the lab's classes."""
        raise NotImplementedError

    def build(self, data: Any) -> Any:
        kind = type(data)
        if kind is list:
            self.made.append(value := self.each(data))
            return value
        if kind is not dict:
            return data
        if "tuple" in data:
            items = data["tuple"]
            return tuple(items if NESTED.isdisjoint(map(type, items)) else self.each(items))
        ((tag, content),) = data.items()
        value = getattr(self, "build_" + tag)(content)
        if tag in ("dict", "set", "record", "made"):
            self.made.append(value)
        return value

    def each(self, items: list[Any]) -> list[Any]:
        if NESTED.isdisjoint(map(type, items)):
            return items[:]
        return [self.build(item) if type(item) in NESTED else item for item in items]

    build_float = staticmethod(float)
    build_bytes = staticmethod(bytes.fromhex)

    def build_big(self, digits: str) -> int:
        return int(digits, 0)

    def build_set(self, items: list[Any]) -> Any:
        return {frozenset(item) if type(item) is set else item for item in self.each(items)}

    def build_dict(self, pairs: list[Any]) -> Any:
        return {frozenset(key) if type(key) is set else key: value for key, value in map(self.each, pairs)}

    def build_items(self, content: list[Any]) -> Any:
        return self.build(content[0])

    def build_decimal(self, text: str) -> Any:
        return __import__("decimal").Decimal(text)

    def build_fraction(self, parts: list[Any]) -> Any:
        return __import__("fractions").Fraction(*self.each(parts))

    def build_time(self, content: list[Any]) -> Any:
        return time_from(*content)

    def build_member(self, content: list[Any]) -> Any:
        return self.find(content[0])[content[1]]

    def build_record(self, content: list[Any]) -> Any:
        make, fields = self.find(content[0]), dict(map(self.each, content[2]))
        try:
            return make(**fields)
        except TypeError:
            return make(*fields.values())

    def build_made(self, content: list[Any]) -> Any:
        module, _, name = content[0].rpartition(".")
        __import__(module or "builtins")
        return getattr(sys.modules[module or "builtins"], name)(self.build(content[1]))

    def build_other(self, _: object) -> object:
        return object()

    build_too_large = build_other
