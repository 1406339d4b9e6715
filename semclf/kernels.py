"""Compiles functions with Numba, and keeps the machine code between runs."""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

from numba import njit
from numba.core.caching import IndexDataCacheFile

from semclf.files import is_sealed, sealed

NOTICES = logging.getLogger("semclf.compiling")


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` with these options and a cache, which is rebuilt if it has been damaged."""

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = _jit(function, cache=True, **options)
        if files := getattr(getattr(dispatcher, "_cache", None), "_cache_file", None):  # NUMBA_DISABLE_JIT
            files.__class__ = _SealedFiles
        return dispatcher

    return compiled


def loop(function: Callable[..., Any]) -> Any:
    """A kernel that only fills the arrays it is given. It counts no references, and so compiles sooner."""
    return kernel(_nrt=False)(function)


def step(function: Callable[..., Any]) -> Any:
    """A part of a `loop`, which Python cannot call."""
    return _jit(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _jit(function: Callable[..., Any], **options: Any) -> Any:
    """No function of ours is called from C, and the wrapper for that takes time to compile."""
    options["no_cfunc_wrapper"] = True
    return njit(**options)(function)


class _SealedFiles(IndexDataCacheFile):
    """Numba trusts its files: one cut short fails every call, and one with a hole would be run as code.

    It has no public hook for this. It reads them with pickle, which stops before the seal.
    """

    def load(self, key: Any) -> Any:
        if (code := super().load(key)) is None:
            _say_why_it_waits()
        return code

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[IO[bytes]]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(sealed(content.getvalue()))

    def _load_index(self) -> Any:
        try:
            return super()._load_index() if _is_whole(self._index_path) else {}
        except (AttributeError, ImportError):  # an earlier release's, which names a class that has moved
            return {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None


@cache
def _say_why_it_waits() -> None:
    NOTICES.warning("First run: compiling for this machine takes a few seconds. Later runs skip this step.")


def _is_whole(path: str) -> bool:
    try:
        return is_sealed(Path(path).read_bytes())
    except OSError:
        return False
