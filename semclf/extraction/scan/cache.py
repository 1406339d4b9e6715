"""Keeps compiled knowledge between runs. It holds terms and cues, never notes."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import msgspec
from platformdirs import user_cache_path

from semclf.extraction.fingerprints import digest_of_files
from semclf.extraction.scan.knowledge import Knowledge
from semclf.extraction.tables import DATA
from semclf.files import SEAL, atomic, is_sealed, sealed

KEPT = 48


def cached(key: str, build: Callable[[], Knowledge]) -> Knowledge:
    """A cache that is damaged or cannot be written costs time, nothing else."""
    path = user_cache_path("semclf") / f"{key}-{_code()}.knowledge"
    with suppress(OSError, msgspec.DecodeError):
        if is_sealed(data := path.read_bytes()):
            return msgspec.msgpack.decode(memoryview(data)[:-SEAL], type=Knowledge)
    knowledge = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic(path) as scratch:
            scratch.write_bytes(sealed(msgspec.msgpack.encode(knowledge)))
        for old in sorted(path.parent.glob("*.knowledge"), key=lambda file: file.stat().st_mtime)[:-KEPT]:
            old.unlink()
    return knowledge


@cache
def _code() -> str:
    """The tables' layout is private to the code that compiles them, so any change there compiles anew."""
    return digest_of_files(sorted(DATA.rglob("*.py")))
