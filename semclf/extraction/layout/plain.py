"""Text as exports leave it is read as the plain text that it stands for, and offsets are then put back."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.tables import shipped
from semclf.notes import Note

WithOffsets = TypeVar("WithOffsets")
Spans = list[tuple[int, int]] | None
GARBLED = {garbled: meant for garbled, meant in shipped("layout/garbled", "garbled", "meant")}  # noqa: C416
ODD = re.compile(
    rf"""(?P<garbled> {"|".join(map(re.escape, GARBLED))})
      | (?P<apostrophe> (?<=[A-Za-z]) [¿\ufffd\x92] (?=[A-Za-z]{{1,2}}\b))
      | (?P<unseen> [\xad\u200b-\u200d\u2060])
      | (?P<line> [\x85\u2028\u2029])
      | (?P<compatible> [\xa0\u2000-\u200a\u202f\ufb00-\ufb06\uff01-\uff5e])""",
    re.VERBOSE,
)
SUSPECT = re.compile(r"[&\x80-\uffff]")
"""What is odd begins so, and this is ten times as quick to search for."""
ESCAPED = re.compile(r"(?P<line> (?:\\r)?\\n | \\r | \\\.br\\ ) | (?P<tab> \\t )", re.VERBOSE)
MEANT = {"apostrophe": "'", "unseen": "", "line": "\n", "tab": "\t"}
OFFSETS = "start", "end", "body"


class PlainText:
    """`text` has ordinary spaces, letters, apostrophes and line ends where `written` has others."""

    def __init__(self, written: str, odd: list[re.Match[str]]) -> None:
        self.written = written
        meant = list(map(_meant, odd))
        kept = [
            written[a:b]
            for a, b in zip([0, *(m.end() for m in odd)], [*(m.start() for m in odd), None], strict=True)
        ]
        pieces = [piece for pair in zip(kept, [*meant, ""], strict=True) for piece in pair]
        self.text = "".join(pieces)
        self._plain = list(accumulate(map(len, pieces), initial=0))
        self._written = [0, *(offset for m in odd for offset in m.span()), len(written)]

    @classmethod
    def of(cls, written: str) -> "PlainText | None":
        """None for text that is plain already. Only a note with no real line end can have escaped ones."""
        odd = []
        if not written.isascii() or ("&" in written and any(map(written.__contains__, GARBLED))):
            odd = [found for at in SUSPECT.finditer(written) if (found := ODD.match(written, at.start()))]
        if (
            "\\" in written
            and "\n" not in written.strip()
            and ("\\n" in written or "\\r" in written or "\\.br" in written)
        ):
            odd = sorted([*odd, *ESCAPED.finditer(written)], key=re.Match.start)
        return cls(written, odd) if odd else None

    def restored(self, value: WithOffsets) -> WithOffsets:
        """Anything that has offsets, with those of the written text and its words."""
        return _moved(value, self._plain, self._written, self.written)

    def applied(self, note: Note, spans: Spans) -> tuple[Note, Spans] | None:
        """The note and the spans in their plain form, unless a span holds nothing that can be seen."""
        old, new = self._written, self._plain
        moved = spans and [(_offset(a, False, old, new), _offset(b, True, old, new)) for a, b in spans]
        if any(start >= end for start, end in moved or ()):
            return None
        return _moved(note, old, new, self.text), moved


def _meant(found: re.Match[str]) -> str:
    if found.lastgroup == "garbled":
        return GARBLED[found[0]] or " "
    return MEANT.get(found.lastgroup or "", unicodedata.normalize("NFKC", found[0]))


def _offset(offset: int, is_end: bool, old: list[int], new: list[int]) -> int:
    """The pieces are kept and replaced by turns. An offset inside a replaced one moves outward."""
    piece = max(0, min(len(old) - 2, (bisect_left if is_end else bisect_right)(old, offset) - 1))
    return new[piece + is_end] if piece % 2 else new[piece] + offset - old[piece]


def _moved(value: Any, old: list[int], new: list[int], text: str) -> Any:
    if isinstance(value, tuple):
        return tuple(_moved(item, old, new, text) for item in value)
    if not isinstance(value, Struct):
        return value
    fields = {name: getattr(value, name) for name in value.__struct_fields__}
    fields = {
        name: _offset(held, name != "start", old, new) if name in OFFSETS else _moved(held, old, new, text)
        for name, held in fields.items()
    }
    if "text" in fields:
        fields["text"] = text[fields.get("start") : fields.get("end")]
    return replace(value, **fields)
