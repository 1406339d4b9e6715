"""Cuts an HL7 v2 feed into whole messages, each in the character set that it names."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from json import detect_encoding
from typing import IO

from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats import limits

OPENING = r"[\s\x0b]*(MSH|FHS|BHS)\|"
"""How a feed begins."""

RawMessage = list[bytes]
"""Its segments, not yet decoded."""

# HL7's table 0211, where Python has another name. None stands for those that `decoded` reads.
_CHARSETS: dict[str, str | None] = {
    **dict.fromkeys(["", "ASCII", "ISO IR6", "8859/1", "UNICODE", "UNICODE UTF-8"]),
    **dict.fromkeys(["UNICODE UTF-16", "UNICODE UTF-32"]),  # the file was decoded as a whole
    **dict.fromkeys(["ISO IR14", "ISO IR87", "ISO IR159"], "iso2022_jp_ext"),
    "GB 18030-2000": "gb18030",
    "KS X 1001": "euc_kr",
    "BIG-5": "big5",
}


class Feed:
    """Its messages, which may be in a batch or in MLLP's frames. It can be gone through more than once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        encoding = detect_encoding(file.read(4))
        self._is_unicode = encoding != "utf-8"  # saved with a byte order mark, whatever the messages name
        self._encoding = encoding if self._is_unicode else "latin-1"

    def __iter__(self) -> Iterator[RawMessage]:
        """A message that DSC continues is joined to its next part."""
        segments: RawMessage = []
        size = 0
        for segment in self._segments():
            limits.check_record(size := size + len(segment))
            if segment[:3] != b"MSH" or segment[3:4].isalnum():
                if not segments:
                    raise SemclfError("it does not start with an MSH segment.")
                segments.append(segment)
            elif segments and segments[-1][:3] == b"DSC" and _raw(segments[-1], 1) == _raw(segment, 13):
                segments.pop()
            else:
                yield from [segments] if segments else []
                segments, size = [segment], 0
        yield from [segments] if segments else []

    def _segments(self) -> Iterator[bytes]:
        self._file.seek(0)
        lines = io.TextIOWrapper(self._file, self._encoding, "replace", newline="")
        try:
            for line in iter(partial(lines.readline, limits.RECORD + 1), ""):
                segment = line.encode("utf-8" if self._is_unicode else "latin-1").strip(b"\r\n\x0b\x1c\x1a")
                if segment.strip() and not re.match(rb"[FB][HT]S\W", segment):
                    yield segment
        finally:
            lines.detach()

    def text(self, message: RawMessage) -> str:
        """With each ADD segment joined to the one that it continues."""
        parts: list[RawMessage] = []
        for segment in message:
            if segment[:3] == b"ADD" and not segment[3:4].isalnum():
                parts[-1].append(segment[4:])
            else:
                parts.append([segment])
        data = b"\r".join(_continued(first, b"".join(rest)) for first, *rest in parts)
        return decode(data, None if self._is_unicode else charset_of(message))


def _continued(segment: bytes, more: bytes) -> bytes:
    """ADD goes on from a segment's last character. Some senders finish an OBX first, and then add words."""
    if not more:
        return segment
    mark = segment[3:4] or b"|"
    fields = segment.split(mark)
    if fields[0] == b"OBX" and len(fields) > 6 and mark not in more and re.search(rb"[A-Za-z]{2}", more):
        fields[5] += more
        return mark.join(fields)
    return segment + more


def charset_of(message: RawMessage) -> str | None:
    """Python's name for MSH-18. Of several, the last is the one that goes beyond ASCII."""
    name = _raw(message[0], 17).split(b"~")[-1].decode("latin-1").upper()
    name = _CHARSETS.get(name, name.replace("8859/", "iso8859-"))  # type: ignore[assignment]
    try:
        return name and codecs.lookup(name).name
    except (LookupError, ValueError):
        return "ascii"  # which refuses any character that the unknown set would be needed for


def decode(data: bytes, charset: str | None) -> str:
    try:
        return data.decode(charset) if charset else decoded(data)
    except (LookupError, UnicodeError):
        raise RecordError("it is not text in the character set that MSH-18 names") from None


def _raw(segment: bytes, index: int) -> bytes:
    fields = segment.split(segment[3:4] or b"|")
    return fields[index].strip() if index < len(fields) else b""
