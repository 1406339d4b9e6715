"""Spells what XML has no form for, and reads it back: forbidden characters, and columns that are not text."""

import datetime
import json
import re
from decimal import Decimal
from typing import Any

import msgspec

CONTENT = "."
"""The key of an element's content, among its attributes."""
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_META_TYPES = {
    kind.__name__: kind
    for kind in (datetime.date, datetime.datetime, datetime.time, datetime.timedelta, Decimal, bytes)
}


def legal(text: str) -> str:
    """The text with a space for each character that XML forbids, so that offsets hold."""
    return _FORBIDDEN.sub(" ", text)


def escaped(values: dict[str, str]) -> dict[str, str]:
    """Makes each value legal, and lists the original characters as `name:offset:hex`."""
    if not _FORBIDDEN.search("".join(values.values())):
        return values
    replaced = " ".join(
        f"{name}:{match.start()}:{ord(match[0]):x}"
        for name, value in values.items()
        for match in _FORBIDDEN.finditer(value)
    )
    return {name: legal(value) for name, value in values.items()} | {"replaced": replaced}


def restored(values: dict[str, str]) -> dict[str, str]:
    characters: dict[str, list[str]] = {}
    for entry in values["replaced"].split():
        name, offset, code = entry.split(":")
        if name not in characters:
            characters[name] = list(values[name])
        characters[name][int(offset)] = chr(int(code, 16))
    return values | {name: "".join(each) for name, each in characters.items()}


def spelt(part: msgspec.Struct) -> dict[str, Any]:
    """A part's fields as attributes: `as-needed="true"`, `dose="500"`."""
    return {name.replace("_", "-"): _spelt(value) for name, value in msgspec.structs.asdict(part).items()}


def _spelt(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else value


def meta_of(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {CONTENT: value}
    if (kind := type(value).__name__) in _META_TYPES:
        return {"type": kind, CONTENT: msgspec.to_builtins(value)}
    return {"type": "json", CONTENT: json.dumps(value, default=str)}


def column_of(meta: dict[str, Any]) -> tuple[str, Any]:
    kind, content = meta.get("type"), meta[CONTENT]
    if kind == "json":
        return meta["name"], json.loads(content)
    return meta["name"], content if kind is None else msgspec.convert(content, _META_TYPES[kind])
