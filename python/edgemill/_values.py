"""Python's values from the text that `edgemill export` writes. The native module calls these by name."""

import base64
import datetime
import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from uuid import UUID

text, integer, decimal, uuid, date = str, int, Decimal, UUID, datetime.date.fromisoformat


def timestamp(written: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(written.replace("Z", "+00:00"))


def composite_id(written: str) -> tuple[int | str, ...]:
    return tuple(json.loads(written))


_PARSERS: dict[str, Callable[[str], Any]] = {
    "string": text,
    "int64": integer,
    "decimal": decimal,
    "uuid": uuid,
    "date": date,
    "timestamp": timestamp,
    "blob": base64.b64decode,
    "composite": composite_id,
}


def parse(type_name: str, written: str | None) -> Any:
    return None if written is None else _PARSERS.get(type_name.partition("(")[0], json.loads)(written)
