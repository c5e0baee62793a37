"""Type hints throughout, with dataclasses and an enum behind the eight functions."""

from __future__ import annotations

import copy
import enum
import hashlib
import json
import re
from dataclasses import asdict, astuple, dataclass
from typing import Any, Callable, ClassVar, Final, MutableMapping, Optional, TypeVar

T = TypeVar("T")
KEY_PATTERN: Final = re.compile(r"[A-Za-z0-9_\-]{1,64}")


class State(enum.Enum):
    NEW = "new"
    REPLAY = "replay"
    CONFLICT = "conflict"


@dataclass(frozen=True)
class Scope:
    ROOT: ClassVar[str] = "/"

    tenant: str
    method: str
    path: str
    key: str

    def __post_init__(self) -> None:
        valid_key(self.tenant)
        valid_key(self.key)
        if not isinstance(self.path, str) or not self.path.startswith(self.ROOT):
            raise ValueError("path must begin with a slash")

    def __str__(self) -> str:
        return json.dumps(astuple(self), separators=(",", ":"))


@dataclass
class Record:
    fingerprint: str
    response: Any


def valid_key(value: object) -> str:
    if isinstance(value, str) and KEY_PATTERN.fullmatch(value):
        return value
    raise ValueError(f"invalid key: {value!r}")


def canonical(body: object) -> str:
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("body is not JSON") from error


def fingerprint(body: object) -> str:
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant: str, method: str, path: str, key: str) -> str:
    return str(Scope(tenant, method.upper(), path, key))


def classify(record: Optional[dict[str, Any]], digest: str) -> str:
    if record is None:
        return State.NEW.value
    return (State.REPLAY if record["fingerprint"] == digest else State.CONFLICT).value


def remember(records: MutableMapping[str, Any], key: str, digest: str, response: Any) -> None:
    if key in records:
        raise ValueError(f"{key!r} is already stored")
    records[key] = asdict(Record(digest, response))  # asdict copies at every depth.


def replay(record: dict[str, Any]) -> Any:
    return copy.deepcopy(record["response"])


def execute(
    records: MutableMapping[str, Any], tenant: str, method: str, path: str, key: str, body: dict, action: Callable[[], T]
) -> T:
    scope: str = scoped_key(tenant, method, path, key)
    digest: str = fingerprint(body)
    state = State(classify(records.get(scope), digest))
    if state is State.CONFLICT:
        raise ValueError("the key was used for another request")
    if state is State.NEW:
        remember(records, scope, digest, action())
    return replay(records[scope])
