"""Gives the medications, measurements and procedures that another system found our names and classes."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from semclf.extraction.lexicon.concepts import Lexicon
from semclf.notes import Note


def with_our_chart(note: Note, lexicon_of: Callable[[str], Lexicon]) -> Note:
    chart: dict[str, Any] = {
        field: tuple(_adopted(mention, lexicon_of(field)) for mention in getattr(note, field))
        for field in ("medications", "measurements", "procedures")
    }
    return replace(note, **chart)


def _adopted(mention: Any, lexicon: Lexicon) -> Any:
    """A result in another unit than the concept's stays as it is."""
    concept = lexicon.lookup(mention.name)
    if concept is None:
        return mention
    if mention.kind == "measurement":
        if mention.value is not None and (mention.unit or "").lower() != (concept.unit or "").lower():
            return mention
        mention = replace(mention, unit=concept.unit)
    return replace(mention, name=concept.name, ancestors=lexicon.ancestors(concept.name))
