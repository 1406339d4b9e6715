"""The text of one HL7 v2 report, from its OBX and NTE segments."""

import binascii
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import hl7

from semclf.errors import RecordError
from semclf.formats.documents import document_text, plain_text
from semclf.formats.hl7v2.messages import decode

_TEXT_TYPES = ("TX", "FT", "ST", "")
_PICTURE = re.compile(r"(?i)\b(image|im|si|ns|audio|au|video|jpe?g|png|gif|tiff?|dicom)\b")
_NUMBER = re.compile(r"[<>=+-]{0,2} ?\d[\d.,]*|\.\d+")
# Given a whole field, the library drops the text after a stray backslash, and logs the field.
_ESCAPE = r"([HNFRSTE]|\.(?:br|fi|nf|ce|(?:sp|sk|in|ti) ?[+-]?\d{0,2})|X(?:[0-9A-Fa-f]{2})+)"
_NO_HIGHLIGHT = {"H": "", "N": ""}


def field(segment: Any, index: int) -> str:
    """Its first component."""
    value = segment[index] if index < len(segment) else ""
    while isinstance(value, list):
        value = value[0]
    return value.strip()


def is_lab_result(segment: Any) -> bool:
    """Whether it is an OBX with a number or a code, and so no text and no pointer to one."""
    if field(segment, 0) != "OBX":
        return False
    kind = field(segment, 2).upper()
    if kind in ("ST", ""):
        return _NUMBER.fullmatch(_value(segment).strip()) is not None
    return kind not in (*_TEXT_TYPES, "ED", "RP")


def _value(segment: Any) -> str:
    """An unescaped `^` or `&`, which senders often leave, stays in it."""
    index = 5 if field(segment, 0) == "OBX" else 3
    value = str(segment[index]) if index < len(segment) else ""
    return "" if value == '""' else value


def _kind(segment: Any) -> tuple[str, str]:
    """Its type and what it reports. Segments in a row that agree in these are parts of one body."""
    if field(segment, 0) == "NTE":
        return "TX", "NTE"
    kind = field(segment, 2).upper()
    return "TX" if kind in _TEXT_TYPES else kind, field(segment, 3)


class ReportText:
    """Reads reports with the separators and the character set of their message."""

    def __init__(self, message: hl7.Message, charset: str | None) -> None:
        self._message, self._charset = message, charset
        self._repeat, self._component = message.separators[2:4]
        self._escape = re.compile(re.escape(message.esc) + _ESCAPE + re.escape(message.esc))

    def of(self, segments: Iterable[Any]) -> str:
        bodies: list[str] = []
        for (kind, _), run in groupby(segments, _kind):
            repeats = [each for segment in run for each in _value(segment).split(self._repeat)]
            if kind == "TX":
                bodies.append(plain_text("\n".join(map(self._unescaped, repeats))))
            elif kind == "ED":
                bodies += self._encapsulated(repeats)
        return "\n".join(bodies)

    def _unescaped(self, value: str) -> str:
        def character(found: re.Match[str]) -> str:
            if found[1][0] == "X":
                return decode(bytes.fromhex(found[1][1:]), self._charset)
            return self._message.unescape(found[0].replace(" ", ""), _NO_HIGHLIGHT).replace("\r", "\n")

        return self._escape.sub(character, value)

    def _encapsulated(self, repeats: list[str]) -> Iterator[str]:
        """A long document may come in pieces. A piece that opens as the first did begins another."""
        documents: list[tuple[str, list[bytes]]] = []
        for value in filter(None, repeats):
            *head, data = value.split(self._component, 4)
            media = " ".join(head[1:3]).lower()
            if len(head) < 4 and documents:  # only the first piece has the components
                documents[-1][1].append(value.encode())
            elif len(head) < 4:
                raise RecordError("its encapsulated data lacks its type or its encoding")
            elif not _PICTURE.search(media) or "pdf" in media:
                kind, piece = f"{media} {head[3].strip().lower()}", data.encode()
                if documents and documents[-1][0] == kind and _continues(kind, documents[-1][1], piece):
                    documents[-1][1].append(piece)
                else:
                    documents.append((kind, [piece]))
        return (self._document(kind, pieces) for kind, pieces in documents)

    def _document(self, kind: str, pieces: list[bytes]) -> str:
        is_html = "html" in kind
        if kind.endswith((" a", " ")):
            return plain_text(self._unescaped(b"\n".join(pieces).decode()), is_html)
        data = "".join(self._unescaped(b"".join(pieces).decode()).split())
        try:
            if kind.endswith(" hex"):
                raw = bytes.fromhex(data)
            else:  # each piece may have been encoded by itself
                parts = (part + "=" * (-len(part) % 4) for part in data.split("=") if part)
                raw = b"".join(binascii.a2b_base64(part, strict_mode=True) for part in parts)
        except ValueError:
            raise RecordError("its encapsulated data is not in the encoding that it names") from None
        return document_text(raw, self._charset if "plain" in kind else None, is_html)


def _continues(kind: str, pieces: list[bytes], piece: bytes) -> bool:
    """Plain text that was encoded by itself is a line of its own."""
    whole = "plain" in kind or kind.startswith("text  ")
    return pieces[0][:5] != piece[:5] and not whole
