"""Lists the notes behind a count, and those that a search finds, each with its hit in its sentence."""

import re
from collections.abc import Callable
from time import monotonic
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from semclf import highlight, markup
from semclf.errors import RecordError, SemclfError
from semclf.extraction.pipeline import Extraction
from semclf.notes import Evidence, Note
from semclf.query.known_names import KnownNames
from semclf.query.rulefile import RuleFile
from semclf.web.workbench.held_corpus import HeldCorpus
from semclf.web.workbench.runs import KeptDecision, VersionPair, is_mistake

OPENING = 140
"""Characters shown of a note that has no hit."""
Finder = Callable[[int], Evidence | None]
"""Gives the first hit in the note at a position. A hit that is nowhere in the text has no offsets."""

SELECTIONS: dict[str, tuple[str, Callable[[KeptDecision, KeptDecision, str | None, str], bool]]] = {
    "all": ("All", lambda new, old, truth, value: True),
    "label": ("Given the label {}", lambda new, old, truth, value: new.label == value),
    "truth": ("Truly {}", lambda new, old, truth, value: truth == value),
    "rule": ("Decided by {}", lambda new, old, truth, value: new.rule == value),
    "judged": ("With a true label", lambda new, old, truth, value: truth is not None),
    "changed": (
        "Labelled otherwise by the saved file",
        lambda new, old, truth, value: new.label != old.label,
    ),
    "mistakes": ("Wrong or failed", lambda new, old, truth, value: is_mistake(new.label, truth)),
    "failed": ("A rule failed", lambda new, old, truth, value: new.label is None),
    "near": ("Near misses", lambda new, old, truth, value: new.near_miss),
}
"""Each list's title, and its test of the draft's verdict, the saved file's, the truth and its value."""


class Search(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["id", "words", "concept", "xpath"]
    value: str


class ListRow(Struct, frozen=True, omit_defaults=True):
    position: int
    id: str
    sentence: tuple[str, str, str]
    """What stands before the hit, the hit, and what follows it."""
    label: str | UnsetType | None = UNSET
    before: str | UnsetType | None = UNSET
    truth: str | None = None
    error: str | None = None
    start: int | None = None
    """Where a search's hit is in the note."""


class ListPage(Struct, frozen=True):
    title: str
    total: int
    share: float
    """Of the corpus. Until it is 1, the list may grow."""
    rows: list[ListRow]
    search: Search | None = None


def in_sentence(note: Note, hit: Evidence | None) -> tuple[str, str, str]:
    for passage in highlight.excerpts(note, [Evidence("", hit.start, hit.end)] if hit else []):
        text, (start, end, _) = highlight.printable(passage.text), passage.marks[0]
        return text[:start], text[start : min(end, start + 2 * OPENING)], text[end:]
    return highlight.printable(" ".join(note.text[:OPENING].split())), "", ""


def selected(pair: VersionPair, kind: str, value: str, wanted: slice) -> ListPage:
    if kind not in SELECTIONS:
        raise SemclfError("There is no such list.")
    (title, test), notes = SELECTIONS[kind], pair.draft.corpus.notes
    cases = zip(
        pair.draft.units, pair.draft.verdicts, pair.saved.verdicts, pair.draft.key.truths, strict=False
    )
    found, rows = [case for case in cases if test(*case[1:], value)], []
    for unit, new, old, truth in found[wanted]:
        cited = new.evidence and new.evidence.note
        position = next((at for at in unit.positions if notes[at].id == cited), unit.positions[-1])
        sentence = in_sentence(notes[position], new.evidence)
        rows.append(ListRow(position, unit.id, sentence, new.label, old.label, truth, new.error))
    return ListPage(title.format(value), len(found), pair.share, rows)


class SearchRun:
    """The hits so far."""

    def __init__(self, search: Search, corpus: HeldCorpus, find: Finder) -> None:
        self.search, self._notes, self._find = search, corpus.notes, find
        self._hits: list[tuple[int, Evidence | None, str | None]] = []
        self._done = 0

    def page(self, wanted: slice, deadline: float) -> ListPage:
        while self._done < len(self._notes) and monotonic() < deadline:
            try:
                if hit := self._find(self._done):
                    self._hits.append((self._done, hit, None))
            except RecordError as error:
                self._hits.append((self._done, None, str(error)))
            self._done += 1
        rows = [
            ListRow(
                at,
                self._notes[at].id,
                in_sentence(self._notes[at], hit),
                error=error,
                start=hit.start if hit else None,
            )
            for at, hit, error in self._hits[wanted]
        ]
        return ListPage("Found", len(self._hits), self._done / max(1, len(self._notes)), rows, self.search)


def id_finder(part: str, corpus: HeldCorpus) -> Finder:
    wanted = part.strip().casefold()
    return lambda at: Evidence("") if wanted in corpus.notes[at].id.casefold() else None


def word_finder(words: str, corpus: HeldCorpus) -> Finder:
    """A note must have a word that starts with each of them. Quotes hold a whole phrase together."""
    patterns = [
        re.compile(
            r"(?<!\w)" + r"\s+".join(map(re.escape, (phrase or word).split())) + r"(?!\w)" * bool(phrase),
            re.I,
        )
        for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', words)
    ]

    def find(at: int) -> Evidence | None:
        text = corpus.notes[at].text
        first = patterns[0].search(text) if patterns else None
        found = first and all(pattern.search(text) for pattern in patterns[1:])
        return Evidence("", *first.span()) if first and found else None

    return find


def concept_finder(phrase: str, corpus: HeldCorpus, extraction: Extraction) -> Finder:
    """Any mention of the concept or its kinds, whatever is said of it."""
    names = KnownNames(extraction.extractor.lexicon_of)
    concept = next(filter(None, (names[tag].lookup(phrase.strip()) for tag in markup.MENTIONS)), None)
    if concept is None:
        raise SemclfError(names.fault(phrase.strip().lower()))
    extracted = corpus.extracted(extraction, (concept.name,))
    return lambda at: next(
        (Evidence("", m.start, m.end) for m in extracted(at).mentions if m.is_a(concept.name)), None
    )


def expression_finder(query: RuleFile, corpus: HeldCorpus, extraction: Extraction) -> Finder:
    extracted = corpus.extracted(extraction, query.needs)
    return lambda at: next(iter(query.decide(extracted(at)).evidence), None)
