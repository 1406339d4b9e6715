"""Keeps compiled knowledge between runs. It holds terms and cues, never notes."""

from collections.abc import Callable
from contextlib import suppress

import msgspec
from platformdirs import user_cache_path

from semclf.extraction.scan.knowledge import Knowledge
from semclf.files import atomic

KEPT = 12


def cached(fingerprint: str, build: Callable[[], Knowledge]) -> Knowledge:
    """A cache that is damaged or cannot be written costs time, nothing else."""
    path = user_cache_path("semclf") / f"{fingerprint}.knowledge"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=Knowledge)
    knowledge = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic(path) as scratch:
            scratch.write_bytes(msgspec.msgpack.encode(knowledge))
        for old in sorted(path.parent.glob("*.knowledge"), key=lambda file: file.stat().st_mtime)[:-KEPT]:
            old.unlink()
    return knowledge
