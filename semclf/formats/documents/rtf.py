"""RTF as text, through striprtf."""

import re
from collections.abc import Iterator

from semclf.errors import RecordError
from semclf.formats import limits
from semclf.formats.documents.typed import as_typed

_OPENING = re.compile(r"^[ \t\ufeff]*\{\\rtf\d?[\\ {\r\n]", re.MULTILINE)
_NEXT_OPENING = re.compile(r"\{\\rtf")
_STRUCTURE = re.compile(r"\\bin(\d{1,9}) ?|\\.|[{}]", re.DOTALL)
_FONT = re.compile(r"\\f(\d{1,9})[^;{}]{0,100}?\\fcharset(\d{1,3})")
_REWRITTEN = re.compile(
    r"\\\\|\\(?P<word>cell|nestcell|fonttbl|fldinst|pntext)(?![a-z])"
    r"|\\(?P<unseen>v|deleted|strike)1?(?![a-z\d])(?>(?:[^{}\\]++|\\(?!(?P=unseen)0|plain).)*)",
    re.DOTALL,
)
# The library searches for fonts and links in more than linear time, and so is shown neither as it was.
_IN_PLACE = {"fonttbl": r"\*\fonts", "fldinst": r"\fldinst\relax"}
_IN_PLACE |= {"cell": r"\tab", "nestcell": r"\tab", "pntext": r"\listtext"}  # it would drop older bullets


def is_rtf(body: str) -> bool:
    return _OPENING.search(body) is not None


def to_text(body: str) -> str:
    """An addendum may follow as a second document or as plain text, and is kept."""
    limits.check_markup(len(body))
    parts, at = [], 0
    while opening := _NEXT_OPENING.search(body, at):
        pieces = list(_pieces(body, opening.start()))
        parts += [body[at : opening.start()].strip(), _converted("".join(body[piece] for piece in pieces))]
        at = pieces[-1].stop
    return as_typed("\n".join(filter(None, [*parts, body[at:].strip("} \r\n\0")])))


def _pieces(body: str, start: int) -> Iterator[slice]:
    """The document that opens at `start`, without the bytes of its pictures."""
    depth, at = 0, start
    while token := _STRUCTURE.search(body, at):
        at = token.end()
        if token[1]:
            yield slice(start, token.start())
            start = at = at + int(token[1])
        elif token[0] in "{}":
            depth += 1 if token[0] == "{" else -1
            limits.check_markup(depth=depth)
            if not depth:
                yield slice(start, at)
                return
    raise RecordError("its RTF is cut short")


def _converted(document: str) -> str:
    from striprtf.striprtf import rtf_to_text

    fonts = "".join(rf"\f{font}\fcharset{charset} font;" for font, charset in _FONT.findall(document))
    try:
        text = rtf_to_text(
            rf"{{{{\fonttbl{fonts}}}{_REWRITTEN.sub(_rewritten, document)}}}", errors="replace"
        )
    except (LookupError, TypeError, ValueError, OverflowError):
        raise RecordError("its RTF is damaged") from None
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes an emoji in halves


def _rewritten(found: re.Match[str]) -> str:
    if found["unseen"]:  # hidden, deleted or struck out
        return r"\relax "
    return _IN_PLACE[found["word"]] if found["word"] else found[0]
