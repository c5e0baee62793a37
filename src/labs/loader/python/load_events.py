"""A correct Python answer to the loader's lesson."""

from __future__ import annotations

import hashlib
import json
from datetime import datetime, timezone
from typing import Any

KEY_FIELDS = ("user_id", "event_type", "event_ts")


def instant(text: str) -> str:
    time = datetime.fromisoformat(text.replace("Z", "+00:00"))
    time = time.astimezone(timezone.utc) if time.tzinfo else time
    fraction = f".{time.microsecond:06}".rstrip("0").rstrip(".")
    return time.strftime("%Y-%m-%d %H:%M:%S") + fraction


def key(record: dict[str, Any]) -> str:
    fact = {name: value for name, value in record.items() if name in KEY_FIELDS}
    fact["event_ts"] = instant(fact["event_ts"])
    text = json.dumps(fact, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode("utf-8")).hexdigest()


def replaces(kept: dict[str, Any], newer: dict[str, Any], keep: str) -> bool:
    rule, _, column = keep.partition(":")
    if not column:
        return rule == "last"
    old, new = instant(kept[column]), instant(newer[column])
    return new < old if rule == "min" else new > old


def load(table: list[dict[str, Any]], records: list[dict[str, Any]], keep: str = "first") -> int:
    before = len(table)
    places = {key(row): place for place, row in enumerate(table)}
    for record in records:
        fact = key(record)
        if fact not in places:
            places[fact] = len(table)
            table.append(record)
        elif replaces(table[places[fact]], record, keep):
            table[places[fact]] = record
    return len(table) - before
