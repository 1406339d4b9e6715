"""Finds the Binary resources of a FHIR export, which may stand in other files than the notes."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

import msgspec

from semclf.errors import SemclfError
from semclf.formats.json import json_values
from semclf.formats.sources import DAMAGE, InputFile, members


class ExportedBinaries(Mapping[str, dict[str, Any]]):
    """By references such as `Binary/7`. The files are searched once, when a note first needs one."""

    def __init__(self, files: Callable[[], Iterable[InputFile]]) -> None:
        self._files = files

    def __getitem__(self, reference: str) -> dict[str, Any]:
        if not reference.startswith("Binary/"):
            raise KeyError(reference)
        return msgspec.json.decode(zlib.decompress(self._packed[reference]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    @cached_property
    def _packed(self) -> dict[str, bytes]:
        """An id that two different resources have names neither."""
        found: dict[str, bytes] = {}
        clashes = set()
        for file in self._files():
            for binary in _binaries(file):
                kept = {name: binary[name] for name in ("contentType", "data") if name in binary}
                reference, packed = f"Binary/{binary.get('id')}", zlib.compress(msgspec.json.encode(kept), 1)
                if found.setdefault(reference, packed) != packed:
                    clashes.add(reference)
        return {reference: packed for reference, packed in found.items() if reference not in clashes}


def _binaries(file: InputFile, nested: bool = False) -> Iterator[dict[str, Any]]:
    """A file that cannot be read is reported when its own turn comes."""
    with closing(file), suppress(SemclfError, OSError, *DAMAGE):
        if file.is_archive and not nested:
            for member in members(file):
                yield from _binaries(member, nested=True)
        elif re.match(r"[\s\[]*\{", file.head()):
            values = (value for _, value in json_values(file))
            yield from (
                each for each in values if type(each) is dict and each.get("resourceType") == "Binary"
            )
