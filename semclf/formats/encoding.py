"""Bytes to text, in a way that also works on a stream: UTF-8, UTF-16 or Windows-1252."""

import codecs
import io
from json import detect_encoding
from typing import Any

_ERRORS = "semclf-cp1252"


def _as_cp1252(error: Any) -> tuple[str, int]:
    """A stream's first accented letter may come after any sample, so Windows-1252 is read where it is met."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_ERRORS, _as_cp1252)


def decoded(data: bytes) -> str:
    return data.decode(detect_encoding(data), _ERRORS)


def decoding(stream: io.BufferedReader) -> io.TextIOWrapper:
    """With the line ends as they are."""
    return io.TextIOWrapper(stream, detect_encoding(stream.peek()), _ERRORS, newline="")
