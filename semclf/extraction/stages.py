"""Runs a user's stage, and fills in what its new and changed mentions leave out."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from semclf.blame import blame
from semclf.errors import RecordError, SemclfError
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.notes import MENTION_FIELDS, Note

Stage = Callable[[list[Note]], list[Note]]
LexiconOf = Callable[[str], Lexicon]
"""Gives the lexicon for a field of a Note."""


def run_stage(name: str, stage: Stage, notes: list[Note], lexicon_of: LexiconOf) -> list[Note]:
    with blame(f"The stage '{name}'", notes):
        results = stage(list(notes))
    if not isinstance(results, list | tuple) or [_identity(r) for r in results] != list(
        map(_identity, notes)
    ):
        raise SemclfError(
            f"The stage '{name}' must return a list of one Note for each, in order, with its id and text."
        )
    return [_completed(new, old, lexicon_of) for new, old in zip(results, notes, strict=True)]


def _completed(note: Note, before: Note, lexicon_of: LexiconOf) -> Note:
    for field in MENTION_FIELDS:
        if (mentions := getattr(note, field)) is not (old := getattr(before, field)):
            kept, earlier = set(old), {(mention.start, mention.end): mention for mention in old}
            whole = [
                m if m in kept else filled(m, note, lexicon_of(field), earlier.get((m.start, m.end)))
                for m in mentions
            ]
            note = replace(note, **{field: tuple(whole)})
    return note


def filled(mention: Any, note: Note, lexicon: Lexicon, earlier: Any = None) -> Any:
    """The mention with its text, sentence and section, and with the ancestors and codes of its name.

    `earlier` is the mention that it replaces. What it only copied from one of another name is not kept.
    """
    if not 0 <= mention.start < mention.end <= len(note.text):
        raise RecordError(f"a mention at [{mention.start}, {mention.end}] does not lie in its text")
    try:
        msgspec.convert(msgspec.to_builtins(mention), type(mention))
    except msgspec.ValidationError as error:
        field = str(error).rpartition("$.")[2].rstrip("`")
        raise SemclfError(f"A {type(mention).__name__} was given a `{field}` that it cannot have.") from None
    changes = {
        "text": note.text[mention.start : mention.end],
        "sentence": max(0, bisect_right(note.sentences, mention.start, key=lambda s: s.start) - 1),
        "section": next((s.name for s in note.sections if s.start <= mention.start < s.end), None),
    }
    if earlier is None or earlier.name != mention.name:
        concept = lexicon.concepts.get(mention.name)
        ancestors = lexicon.ancestors(mention.name) if concept else ()
        listed = {
            "ancestors": ancestors,
            "code": concept and concept.code,
            "codes": concept.codes if concept else (),
        }
        for field in listed.keys() & mention.__struct_fields__:
            if getattr(mention, field) in (None, (), getattr(earlier, field, None)):
                changes[field] = listed[field]
    return replace(mention, **changes)


def merged(base: Note, edited: Note, other: Note) -> Note:
    """Two changes to the mentions of one note. Where they overlap, the edit wins."""
    for field in MENTION_FIELDS:
        before, ours, theirs = (set(getattr(note, field)) for note in (base, edited, other))
        touched = {offset for mention in before ^ ours for offset in range(mention.start, mention.end)}
        untouched = [m for m in getattr(other, field) if touched.isdisjoint(range(m.start, m.end))]
        own = [m for m in getattr(edited, field) if m not in before or (m in theirs and m not in untouched)]
        edited = replace(edited, **{field: tuple(sorted(own + untouched, key=lambda mention: mention.start))})
    return edited


def _identity(note: object) -> tuple[str, str] | None:
    return (note.id, note.text) if isinstance(note, Note) else None
