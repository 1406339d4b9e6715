"""Short digests that tell whether two extractions would give the same results."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from semclf.extraction.tables import DATA

VERSION = 3
"""Raise it with any change of code that changes a result. A change of data needs none."""


def digest(parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]


def digest_of_files(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return digest(digests)


@cache
def shipped_fingerprint() -> str:
    """Of our own data files, and the version of the code that reads them."""
    data = sorted(file for file in DATA.rglob("*") if file.suffix in (".tsv", ".txt"))
    return digest((VERSION, digest_of_files(data)))
