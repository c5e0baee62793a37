"""Tell a true resend from another request under the same idempotency key."""

import copy
import hashlib
import json
import re
from collections.abc import Callable, MutableMapping
from typing import Literal, Optional, TypedDict, Union

Json = Union[None, bool, int, float, str, list["Json"], dict[str, "Json"]]
Method = Literal["GET", "POST", "post", "Put"]


class Record(TypedDict):
    fingerprint: str
    response: Json


def valid_key(value: object) -> str:
    """The value itself, if it is 1 to 64 ASCII letters, digits, underscores and hyphens. Anything else is a ValueError.

    >>> valid_key("order-17")
    'order-17'
    """
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value):
        raise ValueError("bad key")
    return value


def canonical(body: Union[Json, dict[str, Union[Json, bytes, set[int]]]]) -> str:
    """A dict as JSON with sorted members, no spaces and no ASCII escapes. Anything else, and NaN, is a ValueError.

    >>> canonical({"amount": 5, "tags": ["b", "a"]})
    '{"amount":5,"tags":["b","a"]}'
    """
    if not isinstance(body, dict):
        raise ValueError("body must be an object")
    try:
        return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError("body is not JSON") from error


def fingerprint(body: dict[str, Json]) -> str:
    """The SHA-256 of the canonical text's UTF-8 bytes, in lower-case hex.

    >>> fingerprint({})
    '44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a'
    """
    return hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()


def scoped_key(tenant: str, method: Method, path: str, key: str) -> str:
    """The four values as a JSON array with no spaces, the method in upper case.

    The tenant and the key must be valid keys, and the path must begin with "/". Otherwise it is a ValueError.

    >>> scoped_key("acme", "post", "/pay", "k1")
    '["acme","POST","/pay","k1"]'
    """
    valid_key(tenant)
    valid_key(key)
    if not isinstance(path, str) or not path.startswith("/"):
        raise ValueError("bad path")
    return json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))


def classify(record: Optional[Record], digest: str) -> str:
    """Says "new" if there is no record, "replay" if its fingerprint is the digest, and "conflict" otherwise.

    >>> classify(None, "ab12")
    'new'
    """
    if record is None:
        return "new"
    return "replay" if record["fingerprint"] == digest else "conflict"


def remember(records: MutableMapping[str, Record], key: str, digest: str, response: Json) -> None:
    """Stores the digest and a deep copy of the response. A known key is a ValueError, and keeps its record.

    >>> records = {}
    >>> remember(records, "k", "ab12", {"id": 1})
    >>> records
    {'k': {'fingerprint': 'ab12', 'response': {'id': 1}}}
    """
    if key in records:
        raise ValueError("already stored")
    records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}


def replay(record: Record) -> Json:
    """A deep copy of the record's response.

    >>> replay({"fingerprint": "ab12", "response": {"id": 1}})
    {'id': 1}
    """
    return copy.deepcopy(record["response"])


def execute(
    records: MutableMapping[str, Record],
    tenant: str,
    method: Method,
    path: str,
    key: str,
    body: dict[str, Json],
    action: Callable[[], Json],
) -> Json:
    """Runs the action for a new request, and gives a copy of its response to that request and to every resend.

    Another body under the same scope is a ValueError. An error from the action is passed on, and leaves no record.

    >>> execute({}, "acme", "POST", "/pay", "k1", {"amount": 5}, lambda: {"id": 1})
    {'id': 1}
    """
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    state = classify(records.get(scope), digest)
    if state == "conflict":
        raise ValueError("same key, different request")
    if state == "new":
        remember(records, scope, digest, action())
    return replay(records[scope])
