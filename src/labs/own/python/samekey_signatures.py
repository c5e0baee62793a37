"""Lists the calls that a script can make, with the type of each parameter."""

from __future__ import annotations

import _operator
import ast
import dataclasses
import functools
import inspect
import re
import typing
from collections import abc
from collections.abc import Iterator
from typing import Any

from samekey_calls import BUILTIN_OPERATORS
from samekey_constants import errors
from samekey_source import FILE, FUNCTIONS, Mistake, Source
from samekey_stubs import stub_type
from samekey_types import ABSTRACT, OPEN, SHARED, Types, Undrawable

EMPTY = inspect.Parameter.empty
COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__")


@dataclasses.dataclass
class Member:
    """A function, a constructor, or something that an object offers."""

    step: str
    name: str
    form: str
    function: Any
    line: int
    node: ast.AST | None = None
    # For each parameter, by its name: the tagged values that the examples and the contract give it.
    examples: dict[str, list[Any]] = dataclasses.field(default_factory=dict)
    drawn: list[list[Any]] = dataclasses.field(default_factory=list)
    # The class of the objects that the examples got from it.
    gives: str | None = None

    def parameters(self) -> list[inspect.Parameter]:
        if self.function is None:
            return []
        found: list[inspect.Parameter] = []
        for own in inspect.signature(self.function).parameters.values():
            found += self.keywords(own, found) if own.kind == own.VAR_KEYWORD else [own]
        return found if self.form in ("call", "new") else found[1:]

    def keywords(self, own: inspect.Parameter, others: list[inspect.Parameter]) -> list[inspect.Parameter]:
        """Those that stand for `**options`: the ones that its examples pass, and two more if it has a type."""
        called = self.name.rpartition(".")[2]
        lines = re.findall(rf">>> .*?\b{called}\((.*)", self.function.__doc__ or "")
        names = re.findall(r"[(, ]([^\W\d]\w*)=(?!=)", " " + " ".join(lines)) + ["zeta_option", "alpha_option"] * (
            own.annotation is not EMPTY
        )
        names = [name for name in dict.fromkeys(names) if all(it.name != name for it in others)]
        return [own.replace(name=name, kind=own.KEYWORD_ONLY, default=...) for name in names]


def members(source: Source, step: str) -> Iterator[Member]:
    value, node = source.names[step], source.definitions[step]
    if not isinstance(value, type):
        yield Member(step, step, "call", value, node.lineno, node)
        return
    yield Member(step, step, "new", value, node.lineno)
    seen = set()
    for base in value.__mro__:
        definition = source.definitions.get(base.__name__)
        for method in [it for it in getattr(definition, "body", []) if isinstance(it, FUNCTIONS)]:
            if method.name not in seen and method.name in vars(base):
                seen.add(method.name)
                for name, form, function in forms(value, method.name, vars(base)[method.name]):
                    yield Member(step, f"{step}.{name}", form, function, method.lineno, method)
    asked, generated = getattr(value, "__dataclass_params__", None), []
    if asked and asked.order:
        generated += ["__eq__", "__lt__", "__le__", "__gt__", "__ge__"]
    if asked and asked.frozen and asked.eq and not re.search(r"(?i)list|dict|\bset", str(value.__annotations__)):
        generated.append("__hash__")
    for special in generated:
        for name, form, function in forms(value, special, getattr(value, special)) if special not in seen else ():
            yield Member(step, f"{step}.{name}", form, function, node.lineno)


def forms(owner: type, name: str, value: Any) -> Iterator[tuple[str, str, Any]]:
    word = name.strip("_")
    if name == "__hash__":
        # A hash's value is free. What is tried is whether a set takes two objects for one.
        yield name, "operator", lambda self, other: None
    elif name == "__exit__":
        yield name, "operator", leave
    elif name.startswith("__"):
        is_operator = any(hasattr(_operator, it) for it in (word, word + "_", word.removeprefix("r")))
        if is_operator or word in (*BUILTIN_OPERATORS, "call", "enter"):
            yield name, "operator", value
    elif name.startswith("_"):
        return
    elif isinstance(value, (staticmethod, classmethod)):
        yield name, "call", getattr(owner, name)
    elif isinstance(value, (property, functools.cached_property)):
        yield name, "get", getattr(value, "fget", None) or value.func  # type: ignore[union-attr]
        if getattr(value, "fset", None):
            yield name + "=", "set", value.fset  # type: ignore[union-attr]
    else:
        yield name, "method", value


def leave(self: object, error: str | None) -> bool:
    """Stands for `__exit__`, which is given the block's error if it had one, and says whether it swallows that."""
    raise NotImplementedError


def signatures(types: Types, member: Member, parameters: list[Any] | None = None) -> Iterator[dict[str, Any]]:
    """Its own, and that of the function which it returns, if it returns one."""
    if inspect.iscoroutinefunction(member.function) or inspect.isasyncgenfunction(member.function):
        raise Mistake(f"{FILE}:{member.line}: samekey cannot call an `async def`. Write it as an ordinary function.")
    result = inspect.signature(member.function).return_annotation if member.function else EMPTY
    try:
        options = [] if result is EMPTY or "Self" in str(result) else types.options(result)
    except Undrawable:
        options = []
    returns_nothing = options == [type(None)] or (result is EMPTY and never_returns(member))
    own = {
        "name": member.name,
        "step": types.source.steps.index(member.step) + 1,
        "form": member.form,
        "line": member.line,
        "parameters": [parameter(types, member, it) for it in member.parameters()]
        if parameters is None
        else parameters,
        "gives": class_given(types, member, result, options),
        "returns_nothing": returns_nothing and member.form != "new",
        "takes_any_iterable": any(types.origin(it) in ABSTRACT for it in options),
        "drawn": member.drawn,
    }
    returned = [it for it in options if types.origin(it) is abc.Callable and typing.get_args(it)]
    if returned and member.form != "new":
        own["gives"] = member.name + "()"
        taken, gives = typing.get_args(returned[0])
        taken = [int] if taken is ... else taken
        plain = [
            inspect.Parameter(f"x{at}", inspect.Parameter.POSITIONAL_ONLY, annotation=it) for at, it in enumerate(taken)
        ]
        yield {
            **own,
            "name": f"{own['gives']}.__call__",
            "form": "operator",
            "parameters": [parameter(types, member, it) for it in plain],
            "gives": None,
            "returns_nothing": gives in (None, type(None)),
            "drawn": [],
        }
    yield own


def never_returns(member: Member) -> bool:
    nodes = ast.walk(member.node) if member.node else ()
    gives = (it for it in nodes if isinstance(it, (ast.Return, ast.Yield, ast.YieldFrom)))
    return member.form == "set" or (member.node is not None and not any(it.value for it in gives))


def class_given(types: Types, member: Member, result: Any, options: list[Any]) -> str | None:
    source = types.source
    if member.form == "new" or "Self" in str(result):
        return member.step
    names = [getattr(typing.get_origin(it) or it, "__name__", "") for it in options]
    if result is EMPTY and member.node:
        returned = [it.value for it in ast.walk(member.node) if isinstance(it, ast.Return)]
        names = [ast.unparse(it.func) for it in returned if isinstance(it, ast.Call)]
        names = [member.step if name in ("cls", "type(self)", "self.__class__") else name for name in names]
    return next((name for name in names if name in source.steps and name in types.records), member.gives)


def parameter(types: Types, member: Member, own: inspect.Parameter) -> dict[str, Any]:
    examples = member.examples.get(own.name, [])
    where = f"{FILE}:{member.line}: the parameter `{own.name}` of {member.name}"
    try:
        kind = type_of(types, member, own, examples)
    except Undrawable as error:
        raise Mistake(
            f"{where} needs a type that samekey cannot draw: {error}. "
            "Annotate it with plain types, such as `str` or `list[int]`, or with a dataclass of those."
        ) from None
    if kind == OPEN:
        raise Mistake(
            f"{where} has no type. Annotate it, as in `{own.name}: int`, or give it a value in a `>>>` example."
        )
    return {
        "name": own.name,
        "type": kind,
        "is_optional": own.default is not EMPTY,
        "is_keyword": own.kind == own.KEYWORD_ONLY,
        "is_repeated": own.kind == own.VAR_POSITIONAL,
        "is_shared": is_shared(types, own),
        "examples": [it for it in examples if not (isinstance(it, dict) and "object" in it)],
    }


def is_shared(types: Types, own: inspect.Parameter) -> bool:
    try:
        return own.annotation is not EMPTY and types.origin(own.annotation) in SHARED
    except Undrawable:
        return False


def type_of(types: Types, member: Member, own: inspect.Parameter, examples: list[Any]) -> Any:
    if member.function is leave:
        return {"union": ["none", {"literal": errors(types.source, types.source.needed_by([member.step]))}]}
    is_open = own.annotation is EMPTY
    takes_own_kind = member.name.endswith(COMPARISONS) and (is_open or types.resolve(own.annotation) in (object, Any))
    if takes_own_kind or str(own.annotation).removeprefix("typing.") == "Self":
        return {"object": member.step}
    if is_open:
        objects = [it for it in examples if isinstance(it, dict) and "object" in it]
        values = [it for it in examples if it not in objects] + [
            it for row in member.drawn for it in at(member, own, row)
        ]
        if type(own.default) in (bool, int, float, str):
            values.append({"float": repr(own.default)} if type(own.default) is float else own.default)
        found = [*objects[:1], *([types.inferred(values)] if values else [])] + ["none"] * (own.default is None)
        return {"union": found} if len(found) > 1 else found[0] if found else OPEN
    found = []
    for option in types.options(own.annotation):
        if types.origin(option) is not abc.Callable:
            found.append(types.filled(types.of(option), examples))
        elif typing.get_args(option) or not examples:
            found.append(stub_type(types, getattr(option, "__value__", option), own.name, member.step))
        else:
            found.append(types.inferred(examples))
    return {"union": found} if len(found) > 1 else found[0]


def at(member: Member, own: inspect.Parameter, row: list[Any]) -> list[Any]:
    """The parameter's value in a row of arguments, if it has one there."""
    index = [it.name for it in member.parameters()].index(own.name)
    return row[index : index + 1]
