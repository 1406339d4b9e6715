"""A note's text with its mentions or a decision's evidence marked, as HTML and for the terminal."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Protocol

from semclf.mentions import Evidence, Finding, Mention, Patient, Trait
from semclf.wording import describe, tag

if TYPE_CHECKING:
    from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Each look has a line as well as a colour, and a tag says in words what is not plain.
_CSS = {
    "high": "background:#ffe08a;border-bottom:2px solid #9a6700",
    "moderate": "background:#ffd8b5;border-bottom:2px dashed #bc4c00",
    "low": "background:#ffe9d6;border-bottom:2px dotted #bc4c00",
    "no": "background:#c9f0d3;text-decoration:line-through",
    "hypothetical": "background:#e4dcff;font-style:italic",
    "medication": "background:#c5f1f4;border-bottom:2px solid #0b7285",
    "measurement": "background:#fbd9ec;border-bottom:3px double #a1286a",
    "procedure": "background:#e3ecc4;border-bottom:2px dashed #566b12",
    "patient": "background:#e6e9ed;border-bottom:2px dotted #59636e",
    "evidence": "background:#cde6ff;border-bottom:2px solid #0969da",
}
_STYLES = {
    "high": "bold underline yellow",
    "moderate": "underline magenta",
    "low": "underline magenta",
    "no": "strike green",
    "hypothetical": "italic blue",
    "medication": "underline cyan",
    "measurement": "underline red",
    "procedure": "underline green",
    "patient": "underline",
    "evidence": "bold underline cyan",
}
_PROBLEMS = {
    "high": "problem",
    "moderate": "probable problem",
    "low": "possible problem",
    "no": "denied",
    "hypothetical": "hypothetical",
}
"""What the legend calls each certainty."""
_BREAK = re.compile(r"(?<=[.!?])\s|\n")
CONTEXT = 70
"""Characters shown on each side of a mark, unless its sentence ends sooner."""


class Extracted(Protocol):
    """What is needed of a `Note`, which draws itself with this module."""

    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def mentions(self) -> tuple[Mention, ...]: ...
    @property
    def patient(self) -> Patient: ...


class Mark(NamedTuple):
    start: int
    end: int
    mention: Mention | Trait | None = None

    @property
    def look(self) -> str:
        if isinstance(self.mention, Finding):
            return self.mention.certainty
        if getattr(self.mention, "state", None) == "no":
            return "no"
        return self.mention.kind if self.mention else "evidence"


class Excerpt(NamedTuple):
    """A passage of a note, on one line. The offsets of its marks count its own text."""

    text: str
    marks: list[Mark]
    start: int


def printable(text: str) -> str:
    """The text with a space for each character that a terminal would obey. Offsets do not move."""
    return _CONTROL.sub(" ", text)


def marks(note: Extracted, evidence: Iterable[Evidence] | None = None) -> list[Mark]:
    """The evidence that stands in this note, if any is given; otherwise all that the note mentions."""
    if evidence is None:
        shown: list[Mention | Trait] = [*note.mentions, *note.patient.traits]
        return [Mark(each.start, each.end, each) for each in shown]
    own = (
        e for e in evidence if e.note is None or (e.note == note.id and e.text == note.text[e.start : e.end])
    )
    placed = (Mark(e.start, e.end, e.mention) for e in own if e.start is not None and e.end is not None)
    return list(dict.fromkeys(placed))


def excerpts(note: Extracted, evidence: Iterable[Evidence]) -> list[Excerpt]:
    """The passages that hold the evidence. Those that overlap are one."""
    text = note.text
    passages: list[tuple[int, int, list[Mark]]] = []
    for mark in sorted(marks(note, evidence), key=lambda mark: mark[:2]):
        before = _BREAK.split(text[max(0, mark.start - CONTEXT) : mark.start])[-1]
        after = _BREAK.split(text[mark.end : mark.end + CONTEXT])[0]
        before = before.partition(" ")[2] if len(before) == CONTEXT else before.lstrip()
        after = after.rpartition(" ")[0] if len(after) == CONTEXT else after.rstrip()
        start, end = mark.start - len(before), mark.end + len(after)
        inside: list[Mark] = []
        if passages and start < passages[-1][1]:
            start, reached, inside = passages.pop()
            end = max(end, reached)
        inside.append(Mark(mark.start - start, mark.end - start, mark.mention))
        passages.append((start, end, inside))
    return [Excerpt(text[start:end].replace("\n", " "), inside, start) for start, end, inside in passages]


def pieces(text: str, marked: list[Mark]) -> Iterator[tuple[str, Mark | None, list[Mark]]]:
    """The text cut wherever a mark starts or ends: each piece, its innermost mark, and the marks to tag."""
    waiting = sorted(marked, key=lambda mark: (-mark.start, mark.end))
    cuts = sorted({0, len(text), *(mark.start for mark in marked), *(mark.end for mark in marked)})
    inside: list[Mark] = []
    ended: list[Mark] = []
    for start, end in pairwise(cuts):
        while waiting and waiting[-1].start <= start:
            inside.append(waiting.pop())
        innermost = inside[-1] if inside else None
        ended += [mark for mark in inside if mark.end <= end]
        inside = [mark for mark in inside if mark.end > end]
        held = any(mark.mention for mark in inside)  # or a tag would cut "BP 128/72" in two
        yield text[start:end], innermost, [] if held else ended
        ended = ended if held else []


def html(note: Extracted, evidence: Iterable[Evidence] | None = None) -> str:
    """A fragment that needs no style sheet. Pointing at a mention shows its fields and cues."""
    parts = ['<div class="semclf-note" style="white-space:pre-wrap;line-height:1.8">']
    for piece, mark, ended in pieces(note.text, marks(note, evidence)):
        shown = escape(printable(piece))
        if mark:
            title = escape(printable(_title(mark.mention))) if mark.mention else "evidence"
            shown = f'<mark style="color:#1f2328;{_CSS[mark.look]}" title="{title}">{shown}</mark>'
        tags = (escape(printable(tag(each.mention))) for each in ended if each.mention)
        parts += [shown, *(f'<sub style="opacity:.7;user-select:none"> [{each}]</sub>' for each in tags)]
    return "".join([*parts, "</div>"])


def _title(mention: Mention | Trait) -> str:
    cues = (f"{cue.field} from “{cue.text}”" for cue in getattr(mention, "cues", ()))
    return "\n".join([describe(mention), *cues])


def legend() -> str:
    """What each look in `html` means, as HTML."""
    keys = (
        f'<span style="color:#1f2328;{css}">{_PROBLEMS.get(look, look)}</span>' for look, css in _CSS.items()
    )
    return " ".join(keys)


def terminal(note: Extracted, evidence: Iterable[Evidence] | None = None) -> "Text":
    """For Rich to print. Without colour, brackets and tags still show what was found."""
    return styled(note.text, marks(note, evidence))


def styled(text: str, marked: list[Mark]) -> "Text":
    from rich.text import Text

    shown = Text()
    for piece, mark, ended in pieces(printable(text), marked):
        shown.append(piece, _STYLES[mark.look] if mark else None)
        for each in ended:
            shown.append(f" [{printable(tag(each.mention))}]" if each.mention else "", "dim")
    return shown
