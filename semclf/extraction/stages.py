"""Runs a user's stage, and fills in what its new and changed mentions leave out."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.notes import MENTION_FIELDS, Finding, Note

Stage = Callable[[list[Note]], list[Note]]
Ancestors = Callable[[str, str], tuple[str, ...] | None]
"""From a field of a Note and a name to what it is a kind of. None for a name that no lexicon has."""


def run_stage(name: str, stage: Stage, notes: list[Note], ancestors: Ancestors) -> list[Note]:
    results = stage(list(notes))
    if not isinstance(results, list | tuple) or [_identity(r) for r in results] != list(
        map(_identity, notes)
    ):
        raise SemclfError(
            f"The stage '{name}' must return a list of one Note for each, in order, with its id and text."
        )
    return [completed(new, old, ancestors) for new, old in zip(results, notes, strict=True)]


def completed(note: Note, before: Note, ancestors: Ancestors) -> Note:
    """Each mention that is not in `before` gets its sentence, its section and its name's ancestors."""
    for field in MENTION_FIELDS:
        if (mentions := getattr(note, field)) is not (old := getattr(before, field)):
            known = set(old)
            filled = [m if m in known else _filled(m, note, field, ancestors) for m in mentions]
            note = replace(note, **{field: tuple(filled)})
    return note


def _filled(mention: Any, note: Note, field: str, ancestors: Ancestors) -> Any:
    name = mention.problem if isinstance(mention, Finding) else mention.name
    section = next((s.name for s in note.sections if s.start <= mention.start < s.end), None)
    return replace(
        mention,
        text=note.text[mention.start : mention.end],
        sentence=max(0, bisect_right(note.sentences, mention.start, key=lambda s: s.start) - 1),
        section=section,
        ancestors=ancestors(field, name) or mention.ancestors,
    )


def _identity(note: object) -> tuple[str, str] | None:
    return (note.id, note.text) if isinstance(note, Note) else None
