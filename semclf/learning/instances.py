"""What a classifier sees of a note or of a patient, and the way back from there to the notes."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, groupby
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from semclf.columns import MISSING
from semclf.learning.tokens import BREAK
from semclf.notes import MENTION_FIELDS, Evidence, Finding, Note, Sentence

MentionsByField = Mapping[str, Sequence[Any]]
"""By the field of a Note that holds them."""
CITING = {field: field.removesuffix("s") for field in MENTION_FIELDS}
"""The field of Evidence that holds each kind of mention."""


class Instance(Struct, frozen=True, gc=False):
    """A whole note, or some of its sentences."""

    note: Note
    """The selected text and mentions, as a note with offsets of its own."""
    source: Note
    passages: Sequence[tuple[int, int]] = ()
    """Where that text stands in the source. None are listed for a whole note."""
    mentions: MentionsByField | None = None
    """The selected ones, as the source has them."""
    sentence: int | None = None

    @classmethod
    def cut(
        cls,
        note: Note,
        kept: Iterable[int],
        mentions: MentionsByField,
        concepts: tuple[str, ...],
        centre: int | None = None,
    ) -> Self:
        """The `kept` sentences. Neighbours make one passage, and passages are joined by a break."""
        runs = [[i for _, i in run] for _, run in groupby(enumerate(kept), lambda pair: pair[1] - pair[0])]
        passages = [(note.sentences[run[0]].start, note.sentences[run[-1]].end) for run in runs]
        shifts = {
            index: new - old
            for run, (old, _), new in zip(runs, passages, _starts(b - a for a, b in passages), strict=False)
            for index in run
        }
        numbers = {index: number for number, index in enumerate(shifts)}
        moved: dict[str, Any] = dict.fromkeys(MENTION_FIELDS, ()) | {
            field: tuple([_moved(m, shifts[m.sentence], numbers[m.sentence], concepts) for m in own])
            for field, own in mentions.items()
        }
        text = BREAK.join([note.text[start:end] for start, end in passages])
        sentences = tuple([_shifted(note.sentences[index], by) for index, by in shifts.items()])
        cut = replace(note, text=text, sections=(), sentences=sentences, **moved)
        return cls(cut, note, passages, mentions, centre)

    def place(self, evidence: Evidence) -> Evidence:
        """Moves evidence from the instance to its source."""
        if not self.passages or evidence.start is None:
            return evidence
        starts = _starts(end - start for start, end in self.passages)
        index = bisect_right(starts, evidence.start) - 1
        originals = _originals(evidence, self.note, self.mentions or {})
        return _shifted(evidence, self.passages[index][0] - starts[index], **originals)

    def selection(self) -> tuple[Evidence, ...]:
        """What was selected, for a decision that no term accounts for."""
        if findings := (self.mentions or {}).get("findings"):
            return tuple(Evidence(f.text, f.start, f.end, f) for f in findings)
        return tuple(Evidence(self.source.text[start:end], start, end) for start, end in self.passages)


class PatientInstance(Instance, frozen=True, gc=False):
    """Instances of one patient's notes, oldest first, as one. Its evidence names the note that it is from."""

    parts: Sequence[Instance] = ()

    @classmethod
    def join(cls, patient: str, parts: Sequence[Instance]) -> Self:
        latest = parts[-1]
        note = as_one_note(patient, [part.note for part in parts])
        return cls(note, latest.source, sentence=latest.sentence, parts=parts)

    def place(self, evidence: Evidence) -> Evidence:
        if evidence.start is None:
            return evidence
        notes = [part.note for part in self.parts]
        starts = _starts(len(note.text) for note in notes)
        index = bisect_right(starts, evidence.start) - 1
        mentions = {field: [m for note in notes for m in getattr(note, field)] for field in MENTION_FIELDS}
        own = _shifted(evidence, -starts[index], **_originals(evidence, self.note, mentions))
        return _naming(self.parts[index].place(own), self.parts[index].source)

    def selection(self) -> tuple[Evidence, ...]:
        return tuple(_naming(each, part.source) for part in self.parts[::-1] for each in part.selection())


def as_one_note(id: str, notes: Sequence[Note]) -> Note:
    """Notes, oldest first, as one. It has the last one's date, and the latest value of each column."""
    if len(notes) == 1:
        return replace(notes[0], id=id)
    firsts = accumulate((len(note.sentences) for note in notes), initial=0)
    placed = list(zip(notes, _starts(len(note.text) for note in notes), firsts, strict=False))
    moved: dict[str, Any] = {
        field: tuple(
            [_moved(m, by, first + m.sentence) for note, by, first in placed for m in getattr(note, field)]
        )
        for field in MENTION_FIELDS
    }
    cells = list(chain.from_iterable(note.metadata.items() for note in notes))
    filled = {
        name: cell for name, cell in cells if cell is not None and str(cell).strip().lower() not in MISSING
    }
    return replace(
        notes[-1],
        id=id,
        text=BREAK.join([note.text for note in notes]),
        metadata=dict(cells) | filled,
        sections=(),
        sentences=tuple(
            [Sentence(s.start + by, s.end + by) for note, by, _ in placed for s in note.sentences]
        ),
        **moved,
    )


def _starts(lengths: Iterable[int]) -> list[int]:
    """Where texts of these lengths start once they are joined, and where one more would."""
    return list(accumulate((length + len(BREAK) for length in lengths), initial=0))


def _naming(evidence: Evidence, note: Note) -> Evidence:
    return replace(evidence, note=note.id, date=note.date)


def _originals(evidence: Evidence, moved: Note, mentions: MentionsByField) -> dict[str, Any]:
    """The mention that the evidence cites, as it was before it was moved."""
    cited = {field: getattr(evidence, name) for field, name in CITING.items()}
    return {CITING[f]: mentions[f][getattr(moved, f).index(m)] for f, m in cited.items() if m}


def _shifted(span: Any, by: int, **changes: object) -> Any:
    return replace(span, start=span.start + by, end=span.end + by, **changes)


def _moved(mention: Any, by: int, sentence: int, concepts: tuple[str, ...] = ()) -> Any:
    """A finding's ancestors beyond the filter's concepts are dropped: they tell no selected ones apart."""
    changes = {"sentence": sentence, "cues": tuple([_shifted(cue, by) for cue in mention.cues])}
    if isinstance(mention, Finding):
        within = [depth for depth, name in enumerate((mention.name, *mention.ancestors)) if name in concepts]
        changes["ancestors"] = mention.ancestors[: max(within, default=None)]
        changes["modifiers"] = tuple([_shifted(modifier, by) for modifier in mention.modifiers])
    return _shifted(mention, by, **changes)
