"""Makes findings of the entities of another recogniser, where their labels say that they are problems."""

from collections.abc import Collection, Mapping
from functools import cache

from msgspec.structs import replace
from spacy.tokens import Doc, Span

from semclf.extraction.extractor import Extractor
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.pipeline import EDITED
from semclf.extraction.tables import shipped
from semclf.notes import Finding, Modifier, Note


def is_problem(label: str, labels: Collection[str] | None) -> bool:
    """Without `labels`, any label is a problem's but those that are known to be something else."""
    return label.upper() not in _other_labels() if labels is None else label in labels


@cache
def _other_labels() -> set[str]:
    return {label for (label,) in shipped("spacy/other-labels", "label")}


def problem_entities(doc: Doc, labels: Collection[str] | None) -> list[Span]:
    return [entity for entity in doc.ents if is_problem(entity.label_, labels)]


def with_entities(
    note: Note, entities: list[Span], extractor: Extractor, defaults: Mapping[str, Values]
) -> Note:
    """The note with a finding for each entity, in place of any that it overlaps."""
    spans = [(entity.start_char, entity.end_char) for entity in entities]
    judged = extractor.find([note], [spans], ("findings",), [defaults])[0].findings if spans else ()
    covered = {offset for start, end in spans for offset in range(start, end)}
    kept = [finding for finding in note.findings if covered.isdisjoint(range(finding.start, finding.end))]
    findings = sorted([*kept, *map(_labelled, judged, entities)], key=lambda finding: finding.start)
    return replace(note, findings=tuple(findings), lexicon=EDITED)


def _labelled(finding: Finding, entity: Span) -> Finding:
    label = Modifier("entity", entity.label_, finding.start, finding.end)
    return replace(finding, modifiers=(*finding.modifiers, label))
