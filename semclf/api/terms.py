"""Looks into the lexicon, and imports other vocabularies."""

import csv
from collections.abc import Iterable
from pathlib import Path

from semclf.extraction.extractor import Extractor
from semclf.extraction.lexicon.concepts import plain, terms
from semclf.extraction.lexicon.ontologies import COLUMNS, vocabulary
from semclf.files import atomic, spare_inputs
from semclf.notes import Concept, Note
from semclf.runtime.rule_terms import with_rule_terms


def look_up(
    phrase: str, added: Iterable[Path] = (), kinds: bool = False
) -> list[tuple[Concept, tuple[str, ...]]]:
    """The concepts that the phrase names, or else those that contain it, each with its ancestors."""
    extractor = Extractor(with_rule_terms(added))
    lexicon = extractor.lexicon
    named = lexicon.lookup(phrase)
    names = [named.name] if named else [f.problem for f in extractor.extract(Note("", phrase)).findings]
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
    concepts = Extractor([ontology]).terms
    with atomic(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(COLUMNS)
        table.writerows(
            (c.name, "|".join(c.parents), c.code, c.place, "|".join(c.synonyms)) for c in concepts
        )
    return len(concepts)
