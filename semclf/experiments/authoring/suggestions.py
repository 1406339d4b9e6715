"""What a rule file may be missing: wordings that the lexicon lacks, and notes that nearly fired a rule."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from semclf.errors import RecordError, SemclfError
from semclf.experiments.authoring.resemblance import resemblances
from semclf.extraction.lexicon.concepts import MARKS, terms
from semclf.highlight import excerpts
from semclf.markup import MENTIONS
from semclf.notes import Evidence, Note, Rejected
from semclf.query.rulefile import RuleFile
from semclf.runtime.rulesets import RuleSet
from semclf.wording import tag

MAX_CHARACTERS = 10_000_000
"""How much of a corpus is read. Frequent wordings show long before that."""
EXAMPLES = 3


class Quotation(Struct, frozen=True):
    """A passage of the note that has this id. `start` and `end` place the words within the passage."""

    id: str
    text: str
    start: int
    end: int


class SuggestedPhrase(Struct, frozen=True):
    phrase: str
    concept: str
    kind: str
    notes: int
    """How many notes have it and no mention of the concept."""
    reason: str
    examples: list[Quotation]


class NearMisses(Struct, frozen=True):
    """Notes that got the default, and in which the same thing matched."""

    matched: str
    notes: int
    examples: list[Quotation]


class Suggestions(Struct, frozen=True):
    notes: int
    """How many were read."""
    is_whole: bool
    """False where the corpus goes on after them."""
    phrases: list[SuggestedPhrase]
    near_misses: list[NearMisses]
    rejected: list[Rejected]


def suggest(
    rules: RuleSet[Any], records: Iterable[Note | Rejected], most: int = 30, least: int = 2
) -> Suggestions:
    """The `most` likely phrases, each from at `least` so many notes, and the near misses."""
    name = rules.task.name
    file, extraction = rules.files[name], rules.extractions[name]
    kinds = {concept: kind for kind, concepts in file.reach.named.items() for concept in sorted(concepts)}
    if not kinds:
        raise SemclfError(
            f"{file.source.path} names no concept. List those that it is about under `concepts`."
        )
    remaining = iter(records)
    read = list(_within_limit(remaining))
    rejected = [record for record in read if isinstance(record, Rejected)]
    fields = ["sentences", "findings", *(MENTIONS[kind] for kind in file.reach.mentions), *file.needs]
    notes = extraction.extract_all([record for record in read if isinstance(record, Note)], concepts=fields)
    wordings = {}
    for concept, kind in kinds.items():
        lexicon = extraction.extractor.lexicon_of(MENTIONS[kind])
        wordings[concept] = [term.strip(MARKS) for term in terms(lexicon.concepts[concept])]
    phrases = []
    places = extraction.extractor.lexicon_of("findings").places  # they stand beside problems, and are none
    alike = (found for found in resemblances(notes, wordings, least) if found.phrase not in places)
    for found in islice(alike, most):
        firsts = {each.note: each for each in reversed(found.occurrences)}
        examples = [_quoted(notes[n], *firsts[n][1:]) for n in sorted(firsts)[:EXAMPLES]]
        reason = f"spelt like '{found.spelt_like}'" if found.spelt_like else "used in the same way"
        phrases.append(
            SuggestedPhrase(found.phrase, found.concept, kinds[found.concept], len(firsts), reason, examples)
        )
    near_misses = _near_misses(file, notes, rejected)
    return Suggestions(len(notes), not any(islice(remaining, 1)), phrases, near_misses, rejected)


def as_terms(phrases: Iterable[SuggestedPhrase]) -> str:
    """The phrases as a rule file's `terms`, one a line, so that any line can be deleted."""
    groups = defaultdict(list)
    for each in phrases:
        groups[each.concept, each.kind].append(each.phrase)
    lines = ["terms:"]
    for (concept, kind), own in groups.items():
        lines += [
            f"  - name: {json.dumps(concept, ensure_ascii=False)}",
            *[f"    kind: {kind}"] * (kind != "problem"),
        ]
        lines += ["    synonyms:", *(f"      - {json.dumps(phrase, ensure_ascii=False)}" for phrase in own)]
    return "\n".join(lines)


def _within_limit(records: Iterator[Note | Rejected]) -> Iterator[Note | Rejected]:
    characters = 0
    for record in records:
        yield record
        characters += len(record.text if isinstance(record, Note) else record.error)
        if characters > MAX_CHARACTERS:
            return


def _near_misses(file: RuleFile, notes: list[Note], rejected: list[Rejected]) -> list[NearMisses]:
    """Each note is judged alone, and counted under the first thing that matched in it."""
    groups = defaultdict(list)
    for note in notes:
        try:
            if not file.decide(note, explain=True).near_miss:
                continue
        except RecordError as error:
            rejected.append(Rejected(note.id, str(error)))
            continue
        if mention := next(file.reach.about(note), None):
            what = mention.name if mention.kind == "measurement" else tag(mention)
            groups[what].append((note, mention.start, mention.end))
        elif hit := re.search(file.task.hotspot or "", note.text, re.I):
            groups[f"only the hotspot: {hit[0].lower()}"].append((note, *hit.span()))
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [NearMisses(what, len(own), [_quoted(*each) for each in own[:EXAMPLES]]) for what, own in ranked]


def _quoted(note: Note, start: int, end: int) -> Quotation:
    (passage,) = excerpts(note, [Evidence(note.text[start:end], start, end)])
    return Quotation(note.id, passage.text, start - passage.start, end - passage.start)
