"""What can be called in a user's modules. Their tests' calls give any types that are not annotated."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
import types
import typing
from typing import Any

from samekey_constants import constants
from samekey_inner import InnerCalls, code_of
from samekey_project import Project
from samekey_signatures import EMPTY, Member, members, parameter, signatures
from samekey_source import DEFINITIONS, Mistake, Source, binds
from samekey_types import ANY, Types

MOST_EXAMPLES = 30
MOST_SEEDS = 60
# For a parameter of which nothing is known. The code itself refuses the wrong types.
UNKNOWN = typing.Union[int, str, list[int], list[str], dict[str, int], float, None]  # noqa: UP007
EMPTY_VALUES: list[Any] = [[], {"dict": []}, {"set": []}, None]


class Modules(Source):
    """All the modules that load, as if they were one file."""

    def __init__(self, project: Project) -> None:
        self.modules = set(project.modules.values())
        # By the name that a script uses: the module and the name that a test imports, and the file that defines it.
        self.homes: dict[str, tuple[str, str]] = {}
        self.files: dict[str, str] = {}
        # Why each of the other files does not load.
        self.unloaded: dict[str, str] = {}
        loaded, body = {}, []
        own: dict[str, Any] = {}
        for file in project.modules:
            try:
                loaded[file] = project.load(file)
            except BaseException as error:
                self.unloaded[file] = f"{file} cannot be imported: {type(error).__name__}: {error}"
        nearest_first = sorted(loaded.values(), key=lambda it: ("._" in it.__name__, it.__name__.count(".")))
        for file, module in loaded.items():
            for node in ast.parse(project.texts[project.paths[file]]).body:
                body.append(node)
                if not isinstance(node, DEFINITIONS) or node.name not in vars(module):
                    continue
                name, value = node.name, vars(module)[node.name]
                # A test runner would take a function named so for a test.
                if own.get(name, value) is not value or name.startswith("test"):
                    node.name = f"own_{module.__name__.rpartition('.')[2]}_{name}"
                home = next(it for it in nearest_first if vars(it).get(name) is value)
                own[node.name], self.homes[node.name], self.files[node.name] = value, (home.__name__, name), file
        names = {name: value for module in loaded.values() for name, value in vars(module).items()}
        self.read("\n".join(project.texts.values()), {**names, **own}, ast.Module(body, []))
        self.steps = [name for name in self.steps if not inspect.isabstract(self.names[name])]


class GuessedTypes(Types):
    def inferred_alike(self, kind: str, examples: list[Any]) -> Any:
        if kind == "other" and all(it["other"] == "a function" for it in examples):
            return {"action": ANY}
        return ANY if kind in ("too_large", "earlier") else super().inferred_alike(kind, examples)


class Outline:
    def __init__(self, project: Project) -> None:
        self.source = Modules(project)
        self.types = GuessedTypes(self.source)
        self.members: dict[str, Member] = {}
        # By the name of each call, why it cannot be made.
        self.obstacles = dict(self.source.unloaded)
        self.seeds: list[list[Any]] = []
        self.by_code: dict[object, dict[str, Any]] = {}
        lab = types.SimpleNamespace(**self.source.names)
        for member in [
            it for step in self.source.steps for it in [*members(self.source, step), *self.attributes(step)]
        ]:
            with contextlib.suppress(TypeError, ValueError):
                shape = {"name": member.name, "form": member.form, "parameters": shapes(member)}
                if self.members.setdefault(member.name, member) is member and member.function:
                    self.by_code[code_of(lab, shape)] = shape

    def attributes(self, step: str) -> list[Member]:
        node = self.source.definitions[step]
        if not isinstance(node, ast.ClassDef):
            return []
        stored = [it for it in ast.walk(node) if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store)]
        names = [it.attr for it in stored if getattr(it.value, "id", "") == "self"]
        names += [name for it in node.body if isinstance(it, ast.AnnAssign) for name in binds(it)]
        return [Member(step, f"{step}.{name}", "get", None, node.lineno) for name in names if name[0] != "_"]

    def recorder(self) -> InnerCalls:
        recorder = InnerCalls(self.by_code, self.types.records)
        recorder.is_last_call = True
        return recorder

    def learn(self, recorder: InnerCalls) -> None:
        """Takes the calls of one test as seeds, and their arguments as examples."""
        classes = {index: type(value).__name__ for value, index in recorder.objects.values()}
        for script in filter(None, [recorder.on_objects, *recorder.of_functions]):
            self.seeds.append(script)
            for index, call in enumerate(script):
                member = self.members.get(call["name"])
                if member and script is recorder.on_objects and classes.get(index) in self.source.steps:
                    member.gives = classes[index]
                for name, value in named_arguments(member, call) if member else ():
                    is_earlier = isinstance(value, dict) and "earlier" in value
                    value = {"object": classes.get(value["earlier"], "")} if is_earlier else value
                    known = self.members[call["name"]].examples.setdefault(name, [])
                    known += [value] * (len(known) < MOST_EXAMPLES and value not in known)

    def whole(self) -> dict[str, Any]:
        by_name: dict[str, list[Any]] = {}
        for name, values in [pair for it in self.members.values() for pair in it.examples.items()]:
            by_name.setdefault(name, []).extend(values)
        entries = {step: self.entry(step) for step in self.source.steps}
        for member in self.members.values():
            # A parameter that no test has given anything is probably like the others of its name.
            for own in member.parameters():
                if all(it in EMPTY_VALUES for it in member.examples.setdefault(own.name, [])):
                    member.examples[own.name] += by_name.get(own.name, [])[:MOST_EXAMPLES]
            try:
                read = [self.parameter(member, *pair) for pair in zip(member.parameters(), shapes(member))]
                for signature in signatures(self.types, member, [it for it in read if it]):
                    entries[member.step]["signatures"].append({**signature, "step": 0, "has_accept": False})
            except Mistake as mistake:
                self.obstacles[member.name] = str(mistake).partition(": ")[2].partition(". ")[0] + "."
        guessed = [
            [it.name, own.name] for it in self.members.values() for own in it.parameters() if own.annotation is EMPTY
        ]
        return {
            "entries": list(entries.values()),
            "types": self.types.named,
            "guessed": guessed,
            "obstacles": self.obstacles,
            "given": {"homes": self.source.homes, "records": self.types.records},
        }

    def entry(self, step: str) -> dict[str, Any]:
        own = [it for it in self.seeds if any(call["name"].partition(".")[0] == step for call in it)]
        return {
            "name": step,
            "file": self.source.files[step],
            "signatures": [],
            "constants": constants(self.source, self.source.needed_by([step])),
            "seeds": own[:: len(own) // MOST_SEEDS + 1],
        }

    def parameter(self, member: Member, own: inspect.Parameter, shape: dict[str, Any]) -> Any:
        """`None` for an optional one that cannot be drawn. Examples stand in for a type that cannot."""
        examples, mistakes = member.examples[own.name], []
        only_none = own.annotation is EMPTY and own.default is None and not examples
        stand_ins = [own.replace(annotation=EMPTY)] * bool(examples) + [own.replace(annotation=UNKNOWN)] * (
            own.annotation is EMPTY and not examples
        )
        for candidate in [own] * (not only_none) + stand_ins:
            try:
                found = parameter(self.types, member, candidate)
                return {**found, "is_keyword": shape["is_keyword"], "is_shared": False}
            except Mistake as mistake:
                mistakes.append(mistake)
        if own.default is EMPTY and own.kind != own.VAR_POSITIONAL:
            raise mistakes[0]
        return None


def shapes(member: Member) -> list[dict[str, Any]]:
    """An optional argument is passed by its name where it can be, so that a test says what it means."""
    parameters, found = member.parameters(), []
    can_be_named = member.form in ("call", "new", "method") and all(it.kind != it.VAR_POSITIONAL for it in parameters)
    for own in parameters:
        is_named = can_be_named and own.default is not EMPTY and own.kind != own.POSITIONAL_ONLY
        shape = {"name": own.name, "is_repeated": own.kind == own.VAR_POSITIONAL, "is_shared": False}
        shape["is_keyword"] = is_named or own.kind == own.KEYWORD_ONLY
        found.append({**shape, "default": own.default} if shape["is_keyword"] else shape)
    return found


def named_arguments(member: Member, call: dict[str, Any]) -> list[tuple[str, Any]]:
    arguments, keywords = call.get("arguments", []), call.get("keywords", [])
    names = [it["name"] for it in shapes(member) if not it["is_keyword"]]
    count = len(arguments) - len(keywords)
    return list(zip((names + names[-1:] * count)[:count] + keywords, arguments))


def namespace(homes: dict[str, list[str]]) -> Any:
    """The things that scripts name, from the modules as they are now loaded."""
    for module in {module for module, _ in homes.values()}:
        __import__(module)
    return types.SimpleNamespace(**{key: getattr(sys.modules[module], name) for key, (module, name) in homes.items()})
