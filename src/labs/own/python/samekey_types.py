"""Turns annotations, or else examples, into the types that `interface.rs` describes."""

from __future__ import annotations

import collections
import dataclasses
import enum
import inspect
import typing
from collections import abc
from typing import Any

from samekey_source import Source
from samekey_values import Tagger

# Stands for what an annotation leaves open, until the examples have been seen.
OPEN = "open"
PLAIN = {"NoneType": "none", "Decimal": "decimal", "Fraction": "fraction"}
PLAIN.update((name, name) for name in ("bool", "int", "float", "str", "bytes"))
TIMES = {"date": "date", "datetime": "date_time", "time": "time_of_day", "timedelta": "span"}
SHARED = (abc.MutableMapping, abc.MutableSequence, abc.MutableSet)
ITERATORS = (abc.Iterator, abc.Generator)
ABSTRACT = (abc.Iterable, abc.Sequence, abc.Collection, abc.Reversible, abc.Container, *ITERATORS)
ANY = {"named": "Any"}
ANY_PLAIN = ["int", "str", "none", "bool", "float", "int", "str", {"list": ANY}, {"dict": ["str", ANY]}]
ANY_PLAIN += [{"tuple_of": "int"}, "bytes"]


class Undrawable(Exception):
    """Its text names the type."""


class Types:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.named: dict[str, Any] = {"Any": {"union": ANY_PLAIN}}
        # The kind and the fields of each of the lab's classes.
        self.records: dict[str, tuple[str, list[str]]] = {}
        for name, value in source.names.items():
            is_ours = isinstance(value, type) and value.__module__ in source.modules
            if is_ours and not issubclass(value, (enum.Enum, BaseException, dict)):
                self.records[name] = self.kind_and_fields(name, value)

    def kind_and_fields(self, name: str, value: type) -> tuple[str, list[str]]:
        is_data = name in self.source.given or name not in self.source.definitions
        if issubclass(value, tuple):
            return "tuple" if is_data else "object", list(getattr(value, "_fields", ()))
        if is_data:
            return "data", list(constructor(value))
        fields = [it.name for it in dataclasses.fields(value) if it.compare] if dataclasses.is_dataclass(value) else []
        properties = [key for key in dir(value) if isinstance(getattr(value, key, None), property)]
        own = {key for base in value.__mro__ if base.__name__ in self.source.definitions for key in vars(base)}
        texts = [f"+{word}()" for word in ("repr", "str") if f"__{word}__" in own and not fields]
        stored = [f"+{key}" for key in constructor(value) if f"self.{key}" in self.source.text and not texts]
        shown = [key for key in fields or properties if not key.startswith("_")]
        return "object", shown + texts + (stored if not shown else [])

    def resolve(self, annotation: Any) -> Any:
        """Without the wrappers that change nothing about its values."""
        while True:
            if isinstance(annotation, (str, typing.ForwardRef)):
                text = str(getattr(annotation, "__forward_arg__", annotation))
                try:
                    annotation = eval(text, {"Self": typing.Any, "T": int, **self.source.names})
                except Exception as error:
                    raise Undrawable(f"{text}, which this Python cannot read ({error})") from None
            elif getattr(typing.get_origin(annotation), "_name", "") in ("Required", "NotRequired", "Final") or hasattr(
                annotation, "__metadata__"
            ):
                annotation = typing.get_args(annotation)[0]
            elif hasattr(annotation, "__supertype__"):
                annotation = annotation.__supertype__
            else:
                return type(None) if annotation is None else annotation

    def origin(self, annotation: Any) -> Any:
        annotation = self.resolve(annotation)
        annotation = getattr(annotation, "__value__", annotation)
        return typing.get_origin(annotation) or annotation

    def options(self, annotation: Any) -> list[Any]:
        """The members of a union, or else the annotation alone."""
        annotation = self.resolve(annotation)
        origin = typing.get_origin(annotation)
        is_union = origin is typing.Union or getattr(origin, "__name__", "") == "UnionType"
        return [self.resolve(it) for it in typing.get_args(annotation)] if is_union else [annotation]

    def by_name(self, name: str, read: abc.Callable[[], Any]) -> Any:
        """A type that may contain itself."""
        if name not in self.named:
            self.named[name] = OPEN
            try:
                self.named[name] = read()
            except Undrawable:
                del self.named[name]
                raise
        return {"named": name}

    def of(self, annotation: Any) -> Any:
        if annotation is inspect.Parameter.empty:
            return OPEN
        if isinstance(annotation, (str, typing.ForwardRef)):
            name = repr(getattr(annotation, "__forward_arg__", annotation))
            return self.by_name(name, lambda: self.of(self.resolve(annotation)))
        annotation = self.resolve(annotation)
        if type(annotation).__name__ == "TypeAliasType":
            return self.by_name(annotation.__name__, lambda: self.of(annotation.__value__))
        if annotation in (object, typing.Any):
            return ANY
        if isinstance(annotation, typing.TypeVar):
            return self.of(annotation.__constraints__[0]) if annotation.__constraints__ else "int"
        if len(options := self.options(annotation)) > 1:
            return {"union": [self.of(option) for option in options]}
        origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
        if origin is typing.Literal:
            return {"literal": Tagger({}).whole(list(arguments))}
        found = self.container(origin, arguments) or (isinstance(origin, type) and self.of_class(origin))
        if not found:
            raise Undrawable(inspect.formatannotation(annotation).removeprefix("lab."))
        return found

    def container(self, origin: Any, arguments: tuple[Any, ...]) -> Any:
        def item(index: int = 0) -> Any:
            return self.of(arguments[index]) if index < len(arguments) else OPEN

        if origin is tuple:
            if not arguments or arguments[-1] is ...:
                return {"tuple_of": item()}
            return {"tuple": [self.of(it) for it in arguments if it != ()]}
        if origin in (list, abc.MutableSequence):
            return {"list": item()}
        if origin in (set, abc.Set, abc.MutableSet):
            return {"set": item()}
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            return {"dict": [item(), item(1)]}
        if origin in ABSTRACT:
            once = [{"made": ["iter", {"list": item()}]}] * (origin in (abc.Iterable, *ITERATORS))
            again = [{"list": item()}, {"list": item()}, {"tuple_of": item()}] * (origin not in ITERATORS)
            return {"union": again + once}
        if origin is abc.Hashable:
            return {"union": ["int", "str"]}
        made: dict[type, abc.Callable[[], list[Any]]] = {
            frozenset: lambda: ["frozenset", {"set": item()}],
            bytearray: lambda: ["bytearray", "bytes"],
            collections.deque: lambda: ["collections.deque", {"list": item()}],
            collections.Counter: lambda: ["collections.Counter", {"list": item()}],
            collections.OrderedDict: lambda: ["collections.OrderedDict", {"dict": [item(), item(1)]}],
        }
        return isinstance(origin, type) and origin in made and {"made": made[origin]()}

    def of_class(self, value: Any) -> Any:
        name = value.__name__
        if name in self.source.steps:
            return {"object": name}
        if issubclass(value, enum.Enum):
            return {"literal": Tagger({}).whole(list(value))}
        if issubclass(value, dict) and hasattr(value, "__required_keys__"):
            return self.by_name(name, lambda: {"shape": self.shape(value)})
        if name in self.records and self.records[name][0] != "object" and not getattr(value, "_is_protocol", False):
            return self.by_name(name, lambda: self.record(value))
        if value.__module__ == "datetime" and name in TIMES:
            return {"time": TIMES[name]}
        return PLAIN.get(name)

    def shape(self, value: Any) -> list[Any]:
        def is_required(key: str, annotation: Any) -> bool:
            return key in value.__required_keys__ and "NotRequired[" not in str(annotation)

        return [[key, self.of(it), is_required(key, it)] for key, it in value.__annotations__.items()]

    def record(self, value: type) -> Any:
        kind, parameters = self.records[value.__name__][0], constructor(value)
        return {"record": [value.__name__, kind, [[key, self.of(it.annotation)] for key, it in parameters.items()]]}

    def filled(self, known: Any, examples: list[Any], is_inside: bool = False) -> Any:
        """`known`, with each open part taken from the examples, which are tagged."""
        if known == OPEN:
            return self.inferred(examples) if examples else "int" if is_inside else OPEN
        if isinstance(known, str):
            return known
        ((kind, content),) = known.items()
        if kind in ("list", "set", "tuple_of"):
            return {kind: self.filled(content, [it for example in examples for it in items(example)], True)}
        if kind == "dict":
            if content == [OPEN, OPEN] and (dicts := [it for it in examples if tag_of(it) == "dict"]):
                return self.inferred(dicts)
            pairs = [pair for it in examples if tag_of(it) == "dict" for pair in it["dict"]]
            return {kind: [self.filled(content[side], [pair[side] for pair in pairs], True) for side in (0, 1)]}
        if kind == "tuple":
            rows = [items(it) for it in examples if len(items(it)) == len(content)]
            return {kind: [self.filled(it, [row[at] for row in rows], True) for at, it in enumerate(content)]}
        if kind == "union":
            return {kind: [self.filled(option, examples, True) for option in content]}
        if kind == "made":
            return {kind: [content[0], self.filled(content[1], examples, True)]}
        if kind == "time" and any(tag_of(it) == "time" and it["time"][0] == "utc" for it in examples):
            return {"time": "utc"}
        if kind == "named" and OPEN in repr(self.named[content]):
            inner, self.named[content] = self.named[content], "int"
            self.named[content] = self.filled(inner, examples, True)
        if kind == "shape":
            return {kind: [[key, self.filled(it, [], True), is_required] for key, it, is_required in content]}
        if kind == "record":
            seen = [dict(it[2]) for it in records_in(examples, content[0])]
            fields = [[key, self.filled(it, [own[key] for own in seen if key in own], True)] for key, it in content[2]]
            return {kind: [*content[:2], fields]}
        return known

    def inferred(self, examples: list[Any]) -> Any:
        kinds: dict[str, list[Any]] = {}
        for example in examples:
            kind = tag_of(example)
            kinds.setdefault(f"{kind} {example[kind][0]}" if kind in ("time", "record", "member") else kind, []).append(
                example
            )
        options = [self.inferred_alike(kind.split()[0], alike) for kind, alike in kinds.items()]
        return options[0] if len(options) == 1 else {"union": options}

    def inferred_alike(self, kind: str, examples: list[Any]) -> Any:
        if kind == "tuple" and len({len(items(it)) for it in examples}) == 1:
            return self.filled({"tuple": [OPEN] * len(items(examples[0]))}, examples)
        if kind in ("list", "set", "tuple"):
            return self.filled({"tuple_of" if kind == "tuple" else kind: OPEN}, examples)
        if kind == "dict":
            return self.inferred_dict([it["dict"] for it in examples])
        if kind in ("record", "member"):
            return self.filled(self.of(self.source.names.get(examples[0][kind][0], complex)), examples)
        if kind == "time":
            return {"time": examples[0]["time"][0]}
        if kind == "function":
            return {"literal": examples}
        if kind == "items":
            return self.filled({"list": OPEN}, examples)
        if kind in ("other", "made"):
            raise Undrawable(str(examples[0][kind]))
        return "int" if kind == "big" else kind

    def inferred_dict(self, dicts: list[Any]) -> Any:
        """A dict is taken for a record if the reference names its keys."""
        pairs = [pair for it in dicts for pair in it]
        keys = list(dict.fromkeys(key for key, _ in pairs if isinstance(key, str)))
        code = "\n".join(line for line in self.source.text.split("\n") if "[" in line or "get(" in line)
        if not any(f'["{key}"]' in code or f"['{key}']" in code or f'get("{key}"' in code for key in keys):
            return {"dict": [self.filled(OPEN, [pair[side] for pair in pairs], True) for side in (0, 1)]}
        values = {key: [value for own, value in pairs if own == key] for key in keys}
        return {"shape": [[key, self.inferred(seen), len(seen) == len(dicts)] for key, seen in values.items()]}


def constructor(value: type) -> dict[str, inspect.Parameter]:
    try:
        parameters = inspect.signature(value).parameters
    except ValueError:
        return {}
    return {key: it for key, it in parameters.items() if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}


def tag_of(data: Any) -> str:
    return next(iter(data)) if isinstance(data, dict) else PLAIN.get(type(data).__name__, "list")


def items(data: Any) -> list[Any]:
    kind = tag_of(data)
    found = (
        data if kind == "list" else data[kind][0] if kind == "items" else data[kind] if kind in ("tuple", "set") else []
    )
    return list(found)


def records_in(data: Any, name: str) -> abc.Iterator[Any]:
    if tag_of(data) == "record" and data["record"][0] == name:
        yield data["record"]
    if isinstance(data, (list, tuple, dict)):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from records_in(inner, name)
