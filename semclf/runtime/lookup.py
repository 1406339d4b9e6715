"""Looks into the lexicons, and turns other vocabularies into term lists."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from semclf.extraction.lexicon.concepts import plain, terms
from semclf.extraction.lexicon.ontologies import COLUMNS, cells_of, vocabulary
from semclf.files import atomic, spare_inputs
from semclf.notes import MENTION_FIELDS, Concept, ConceptKind, Note
from semclf.runtime.extractions import read_extraction


def look_up(
    phrase: str, added: Iterable[Path] = (), kinds: bool = False
) -> list[tuple[Concept, tuple[str, ...]]]:
    """The concepts that the phrase names, or else those that contain it, each with its ancestors."""
    extraction = read_extraction(added)
    lexicons = [extraction.extractor.lexicon_of(field) for field in MENTION_FIELDS]
    found = [[named.name] if (named := lexicon.lookup(phrase)) else [] for lexicon in lexicons]
    if not any(found):
        note = extraction.extract(Note("", phrase))
        found = [
            [mention.name for mention in getattr(note, field) if mention.name in lexicon.concepts]
            for field, lexicon in zip(MENTION_FIELDS, lexicons, strict=True)
        ]
    if not any(found):
        found = [
            [c.name for c in lexicon.concepts.values() if any(plain(phrase) in plain(t) for t in terms(c))]
            for lexicon in lexicons
        ]
    return [
        (replace(lexicon.concepts[name], kind=kind), lexicon.ancestors(name))
        for kind, lexicon, names in zip(get_args(ConceptKind), lexicons, found, strict=True)
        for name in dict.fromkeys([*names, *sorted(lexicon.kinds_of(names) if kinds else ())])
    ]


def import_terms(ontology: Path, output: Path) -> int:
    """Writes the ontology as a term list that a user can edit, and returns the number of concepts."""
    spare_inputs(output, vocabulary(ontology) or [ontology])
    concepts = read_extraction([ontology]).concepts()
    with atomic(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(COLUMNS)
        table.writerows(map(cells_of, concepts))
    return len(concepts)
