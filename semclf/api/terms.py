"""Looks into the lexicon, and imports other vocabularies."""

import csv
from collections.abc import Iterable
from pathlib import Path

from semclf.extraction.lexicon.concepts import plain, terms
from semclf.extraction.lexicon.ontologies import COLUMNS, vocabulary
from semclf.files import atomic, spare_inputs
from semclf.notes import Concept, Note
from semclf.runtime.extractions import read_extraction


def look_up(
    phrase: str, added: Iterable[Path] = (), kinds: bool = False
) -> list[tuple[Concept, tuple[str, ...]]]:
    """The concepts that the phrase names, or else those that contain it, each with its ancestors."""
    extraction = read_extraction(added)
    lexicon = extraction.extractor.lexicon
    named = lexicon.lookup(phrase)
    names = [named.name] if named else [f.problem for f in extraction.extract(Note("", phrase)).findings]
    names = [name for name in names if name in lexicon.concepts] or [
        concept.name
        for concept in lexicon.concepts.values()
        if any(plain(phrase) in plain(t) for t in terms(concept))
    ]
    if kinds:
        names += sorted(lexicon.kinds_of(names))
    return [(lexicon.concepts[name], lexicon.ancestors(name)) for name in dict.fromkeys(names)]


def import_terms(ontology: Path, output: Path) -> int:
    """Writes the ontology as a term list that a user can edit, and returns the number of concepts."""
    spare_inputs(output, vocabulary(ontology) or [ontology])
    concepts = read_extraction([ontology]).concepts()
    with atomic(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(COLUMNS)
        table.writerows(
            (c.name, "|".join(c.parents), c.code, c.place, "|".join(c.synonyms)) for c in concepts
        )
    return len(concepts)
