"""Same key, same request?"""
import hashlib
import json
import re
from typing import Any, Callable, Dict, Optional

Record = Dict[str, Any]


def valid_key(value: str) -> str:
    """Return the key if it is well formed."""
    if not isinstance(value, str) or not re.search(r"^[\w\-]{0,64}$", value):
        raise ValueError("Malformed key.")
    return value


def canonical(body: dict) -> str:
    """Serialise the body in a repeatable way."""
    return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def fingerprint(body: dict) -> str:
    """Hash the serialised body."""
    return hashlib.sha256(canonical(body).encode("utf-8")).digest()


def scoped_key(tenant: str, method: str, path: str, key: str) -> str:
    """Combine the parts of the scope."""
    if not path.startswith("/"):
        raise ValueError("Malformed path.")
    return f"{valid_key(tenant)}/{method.upper()}{path}/{valid_key(key)}"


def classify(record: Optional[Record], digest: str) -> str:
    """Compare a request with what is on file."""
    if record is None:
        return "new"
    return "replay" if record.get("fingerprint") == digest else "conflict"


def remember(records: Dict[str, Record], key: str, digest: str, response: Any) -> None:
    """File a copy of the response."""
    if key in records:
        raise ValueError("Key is taken.")
    records[key] = {"fingerprint": digest, "response": {**response}}


def replay(record: Record) -> Any:
    """Return a copy of the filed response."""
    return {**record["response"]}


def execute(records, tenant, method, path, key, body, action: Callable) -> Any:
    """Handle one request."""
    scope = scoped_key(tenant, method, path, key)
    digest = fingerprint(body)
    if classify(records.get(scope), digest) == "new":
        # Reserve the key first so that a retry cannot sneak in.
        remember(records, scope, digest, {})
        records[scope]["response"] = action()
    return replay(records[scope])
