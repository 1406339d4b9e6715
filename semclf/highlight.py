"""A note's text with its findings or a decision's evidence marked, as HTML and for the terminal."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from semclf.notes import Evidence, Finding, Note

if TYPE_CHECKING:
    from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Each certainty has a line as well as a colour, and a tag says in words what is not plain.
_CSS = {
    "high": "background:#ffe08a;border-bottom:2px solid #9a6700",
    "moderate": "background:#ffd8b5;border-bottom:2px dashed #bc4c00",
    "low": "background:#ffe9d6;border-bottom:2px dotted #bc4c00",
    "no": "background:#c9f0d3;text-decoration:line-through",
    "hypothetical": "background:#e4dcff;font-style:italic",
    "evidence": "background:#cde6ff;border-bottom:2px solid #0969da",
}
_STYLES = {
    "high": "bold underline yellow",
    "moderate": "underline magenta",
    "low": "underline magenta",
    "no": "strike green",
    "hypothetical": "italic blue",
    "evidence": "bold underline cyan",
}
_CERTAINTY_TAGS = {"moderate": "probable", "low": "possible", "no": "no", "hypothetical": "hypothetical"}


class Mark(NamedTuple):
    start: int
    end: int
    finding: Finding | None = None

    @property
    def look(self) -> str:
        return self.finding.certainty if self.finding else "evidence"


def printable(text: str) -> str:
    """The text with a space for each character that a terminal would obey. Offsets do not move."""
    return _CONTROL.sub(" ", text)


def describe(finding: Finding) -> str:
    fields = f"certainty={finding.certainty} status={finding.status} subject={finding.subject}"
    return " ".join([f"{finding.problem}:", fields, *(f"{m.name}={m.value}" for m in finding.modifiers)])


def tag(finding: Finding) -> str:
    """The name, and whatever sets the finding apart from a problem that the patient has."""
    status = finding.status if finding.status != "unk" else None
    subject = finding.subject if finding.subject != "patient" else None
    return ", ".join(filter(None, [finding.problem, _CERTAINTY_TAGS.get(finding.certainty), status, subject]))


def marks(note: Note, evidence: Iterable[Evidence] | None = None) -> list[Mark]:
    """The evidence that has offsets, if any is given; otherwise the note's findings."""
    if evidence is None:
        return [Mark(finding.start, finding.end, finding) for finding in note.findings]
    placed = (Mark(e.start, e.end, e.finding) for e in evidence if e.start is not None and e.end is not None)
    return list(dict.fromkeys(placed))


def pieces(text: str, marked: list[Mark]) -> Iterator[tuple[str, Mark | None, list[Mark]]]:
    """The text cut wherever a mark starts or ends: each piece, its innermost mark, and the marks it ends."""
    waiting = sorted(marked, key=lambda mark: (-mark.start, mark.end))
    cuts = sorted({0, len(text), *(mark.start for mark in marked), *(mark.end for mark in marked)})
    inside: list[Mark] = []
    for start, end in pairwise(cuts):
        while waiting and waiting[-1].start <= start:
            inside.append(waiting.pop())
        yield text[start:end], inside[-1] if inside else None, [mark for mark in inside if mark.end <= end]
        inside = [mark for mark in inside if mark.end > end]


def html(note: Note, evidence: Iterable[Evidence] | None = None) -> str:
    """A fragment that needs no style sheet. Pointing at a finding shows its fields and cues."""
    parts = ['<div class="semclf-note" style="white-space:pre-wrap;line-height:1.8">']
    for piece, mark, ended in pieces(note.text, marks(note, evidence)):
        shown = escape(printable(piece))
        if mark:
            title = escape(printable(_title(mark.finding))) if mark.finding else "evidence"
            shown = f'<mark style="color:#1f2328;{_CSS[mark.look]}" title="{title}">{shown}</mark>'
        tags = (escape(printable(tag(each.finding))) for each in ended if each.finding)
        parts += [shown, *(f'<sub style="opacity:.7;user-select:none"> [{each}]</sub>' for each in tags)]
    return "".join([*parts, "</div>"])


def _title(finding: Finding) -> str:
    return "\n".join([describe(finding), *(f"{cue.field} from “{cue.text}”" for cue in finding.cues)])


def terminal(note: Note, evidence: Iterable[Evidence] | None = None) -> "Text":
    """For Rich to print. Without colour, brackets and tags still show what was found."""
    return styled(note.text, marks(note, evidence))


def styled(text: str, marked: list[Mark]) -> "Text":
    from rich.text import Text

    shown = Text()
    for piece, mark, ended in pieces(printable(text), marked):
        shown.append(piece, _STYLES[mark.look] if mark else None)
        for each in ended:
            shown.append(f" [{printable(tag(each.finding))}]" if each.finding else "", "dim")
    return shown
