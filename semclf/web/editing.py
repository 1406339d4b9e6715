"""Edits a rule file as text, so that its author's comments and layout stay as they are."""

import datetime
import os
import re
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from semclf.errors import SemclfError, StaleError
from semclf.files import atomic
from semclf.query.yaml_file import MAX_BYTES, read_source

_BY_HAND = "The example cannot be placed in this file. Write `examples` as a list, one entry a line."


class Saved(Struct, frozen=True):
    text: str
    version: str
    """Changes with the bytes on disk."""


class Document(Struct, frozen=True):
    """A rule file that is open for editing."""

    path: Path
    writable: bool

    def read(self) -> Saved:
        version = _version(self._bytes())  # first, so that a change in between is never overwritten
        return Saved(read_source(self.path).text, version)

    def save(self, text: str, version: str) -> Saved:
        """Replaces the file, if it is still the `version` that was read. Links and permissions stay."""
        if not self.writable:
            raise SemclfError("The library is not written to. Start the server with a copy of the file.")
        target, old = self.path.resolve(), self._bytes()
        data = re.sub(r"\r\n?|\n", "\r\n" if b"\r\n" in old.replace(b"\0", b"") else "\n", text).encode()
        if len(data) > MAX_BYTES:
            raise SemclfError(f"A rule file may hold {MAX_BYTES:,} bytes.")
        if not os.access(target, os.W_OK):
            raise SemclfError(f"{self.path} is read-only.")
        try:
            with atomic(target) as scratch, scratch.open("wb") as file:
                shutil.copymode(target, scratch)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                if _version(self._bytes()) != version:
                    raise StaleError(f"{self.path.name} has changed on disk, so it was not overwritten.")
        except OSError as error:
            raise SemclfError(f"Cannot write {self.path}: {error.strerror}.") from None
        return Saved(text, _version(data))

    def _bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise StaleError(f"Cannot read {self.path}: {error.strerror}.") from None


def _version(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


def with_example(text: str, note: str, label: str, date: datetime.date | None = None) -> str:
    """The text of a sound rule file, with one more example after its last."""
    text = text if text.endswith("\n") else text + "\n"
    dated = f"date: {date}, " if date else ""
    entry = f"{{text: {_scalar(note.strip())}, {dated}label: {_scalar(label)}}}"
    # XQuery files keep their YAML in a comment.
    header = re.search(r"(?ms)^\s*\(:~(.*?)^[ \t]*:\)", text)
    start, end = header.span(1) if header else (0, len(text))
    return text[:start] + _inserted(text[start:end], entry) + text[end:]


def _inserted(text: str, entry: str) -> str:
    root: Any = yaml.compose(text, yaml.BaseLoader)
    key, listed = next(((key, value) for key, value in root.value if key.value == "examples"), (None, None))
    indent = " " * root.start_mark.column
    if isinstance(listed, yaml.SequenceNode) and listed.flow_style:
        at = listed.value[-1].end_mark.index if listed.value else listed.start_mark.index + 1
        addition = f", {entry}" if listed.value else entry
    elif isinstance(listed, yaml.SequenceNode):
        at, addition = _line_after(text, listed), f"{' ' * listed.start_mark.column}- {entry}\n"
    elif root.flow_style or (listed and listed.value):
        raise SemclfError(_BY_HAND)
    elif key:
        at, addition = _line_after(text, key), f"{indent}  - {entry}\n"
    else:
        at, addition = _line_after(text, root), f"\n{indent}examples:\n{indent}  - {entry}\n"
    return text[:at] + addition + text[at:]


def _line_after(text: str, node: yaml.Node) -> int:
    """A block's own end lies past any comments that follow it, so its last value is found."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.index("\n", node.end_mark.index - 1) + 1


def _scalar(value: str) -> str:
    """On one line, and with nothing that opens or closes an XQuery comment."""
    if re.fullmatch(r"\w([\w .-]*[\w.])?", value):
        return value
    quoted = yaml.dump(value, default_style='"', allow_unicode=True, width=float("inf")).strip()
    return re.sub(r"(?<=\():|:(?=\))", r"\\x3A", quoted)
