"""A note as the grammar sees it: a row of phrases, each with a class and a meaning."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import repeat

import numpy as np
from msgspec import Struct

from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.batches import CUE, HEAD, LEAD, NoteBatch, Phrases
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import HABIT, Entry, Knowledge
from semclf.extraction.scan.trace import Trace
from semclf.notes import Code, Modifier, Note

MOST_MODIFIERS = 16
ABNORMAL_RESULT = "abnormal result"
Said = dict[str, tuple[str, int, int]]
"""For each field of a mention, its value and the offsets of its cue."""


class Problem(Struct, frozen=True, gc=False, cache_hash=True):
    """What the lexicon says of a problem."""

    name: str
    ancestors: tuple[str, ...]
    code: str | None = None
    place: str | None = None
    habit: str | None = None
    """The kind of substance use that it belongs to."""
    codes: tuple[Code, ...] = ()
    """Those that a user's terms give it."""

    @property
    def is_symptom(self) -> bool:
        """Whether it lies in the chapter of ICD-10 for symptoms and signs."""
        return (self.code or "").startswith("R")

    def is_a(self, concept: str) -> bool:
        return concept == self.name or concept in self.ancestors


class DraftFinding(Struct, gc=False):
    """A finding in the making. Its phrases run from `first` to before `last`."""

    problem: Problem
    first: int
    head: int
    last: int
    modifiers: list[Modifier] = []
    said: Said = {}
    twins: "tuple[DraftFinding, ...]" = ()
    """Others that share the head, and so all that is said of it: "head and neck pain"."""
    span: tuple[int, int] | None = None
    """Its offsets, where it is only a part of a phrase."""

    def value(self, field: str) -> str:
        return self.said[field][0] if field in self.said else ""


class Problems(dict[str, Problem]):
    """Looks each problem up once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def __missing__(self, name: str) -> Problem:
        concept, ancestors = self.lexicon.concepts[name], self.lexicon.ancestors(name)
        habits = (c for c in (name, *ancestors) if HABIT in self.lexicon.concepts[c].parents)
        self[name] = Problem(name, ancestors, concept.code, concept.place, next(habits, None), concept.codes)
        return self[name]

    def kind_of(self, parent: str, name: str) -> Problem:
        """A problem that the lexicon does not list."""
        return Problem(name, (parent, *self[parent].ancestors))


class Scanner:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.matcher = knowledge, knowledge.matcher()
        self.problems = Problems(Lexicon(knowledge.concepts))
        self._traits: dict[tuple[str, ...], np.ndarray] = {}
        self._marked: dict[tuple[str, ...], np.ndarray] = {}

    def scan(self, batch: NoteBatch, concepts: tuple[str, ...] = ()) -> list["Scan"]:
        """One for each note. `concepts` decide which heads are leads."""
        found = batch.phrases(self.matcher, self.traits(concepts))
        return list(map(Scan, repeat(self), batch.notes, found.values()))

    def scan_holding(
        self, rule: re.Pattern[str], batch: NoteBatch, concepts: tuple[str, ...] = ()
    ) -> dict[int, "Scan"]:
        """One for each note in which the rule is found, by the note's number. No other costs anything.

        A rule that begins with one set of classes is looked for ten times as fast as any other.
        """
        found = batch.phrases(self.matcher, self.traits(concepts), rule)
        return {i: Scan(self, batch.notes[i], phrases) for i, phrases in found.items()}

    def traits(self, concepts: tuple[str, ...]) -> np.ndarray:
        """For each entry, the letter of its class with its flags."""
        if concepts not in self._traits:
            problems, measures = self._origins(concepts) if concepts else (set(), set())

            def flags(entry: Entry) -> int:
                measure = entry.kind == KINDS["measure"]
                if not (entry.problem or measure):
                    return 0
                named = not problems.isdisjoint((entry.problem, *entry.others))
                return HEAD | LEAD * (not concepts or named or (measure and entry.value in measures))

            entries = self.knowledge.entries
            self._traits[concepts] = np.array(
                [ord(e.kind) | flags(e) | CUE * (e.cue is not None) for e in entries], np.uint16
            )
        return self._traits[concepts]

    def marked(self, marks: tuple[str, ...]) -> np.ndarray:
        """For each entry, whether it has one of these tags, or is a cue of one of these scopes."""
        if marks not in self._marked:
            own = ((*e.tags, e.cue.scope) if e.cue else e.tags for e in self.knowledge.entries)
            self._marked[marks] = np.array([not set(marks).isdisjoint(names) for names in own])
        return self._marked[marks]

    def _origins(self, concepts: tuple[str, ...]) -> tuple[set[str], set[str]]:
        """The problems and the measures from which the concepts or their kinds can be composed."""
        kinds_of, placed = self.problems.lexicon.kinds_of, self.knowledge.placed
        known = kinds_of(concepts)
        if HABIT in known or any(self.problems[name].habit for name in known):
            known |= kinds_of([HABIT])  # "quit" refers to the last habit of any kind
        heads = known | {head for head, wholes in placed.items() if not known.isdisjoint(wholes.values())}
        wholes = {whole for head in heads for whole in placed.get(head, {}).values()}
        results = self.knowledge.results.items()
        return heads | wholes, {m for m, named in results if not known.isdisjoint((*named, ABNORMAL_RESULT))}

    def head_of(self, phrase: str) -> Problem | None:
        """The problem that is left when a term such as "chest pain" loses its place."""
        place, _, head = phrase.lower().rpartition(" ")
        name = self.knowledge.heads.get(head) if place else None
        return self.problems[name] if name else None


class Scan:
    """`bounds` says where each sentence's phrases begin.

    `leads` are the `heads` that can give rise to the wanted concepts or their kinds. With none, all can.
    """

    __slots__ = ("_batch", "_named", "_number", "bounds", "cues", "date", "day_first", "ends", "entries",
                 "heads", "kinds", "leads", "scanner", "starts", "text", "trace", "values")  # fmt: skip

    def __init__(self, scanner: Scanner, note: Note, phrases: Phrases) -> None:
        self.scanner, self.entries = scanner, scanner.knowledge.entries
        self._named: Counter[str] | None = None
        self.trace: Trace | None = None
        self.text, self.date, self.day_first = note.text, note.date, note.date_order == "dmy"
        (self.kinds, self.starts, self.ends, self.values,
         self.bounds, self.heads, self.leads, self.cues, self._batch, self._number) = phrases  # fmt: skip

    def sentence(self, index: int) -> tuple[int, int]:
        """Its phrases. One of the class `end` follows, so that a look to either side meets no other's."""
        return self.bounds[index], self.bounds[index + 1] - 1

    def entry(self, i: int) -> Entry:
        return self.entries[self.values[i]]

    def has(self, i: int, tag: str) -> bool:
        return tag in self.entries[self.values[i]].tags

    def any_has(self, phrases: range, tag: str) -> bool:
        for i in phrases:  # noqa: SIM110 (a generator takes longer to make than a few phrases to test)
            if tag in self.entries[self.values[i]].tags:
                return True
        return False

    def times_named(self, head: int) -> int:
        """How often the note has a word for the problem of this phrase."""
        if self._named is None:
            self._named = Counter(self.entry(i).problem for i in self.heads)
        return self._named[self.entry(head).problem]

    def all_marked(self, *marks: str) -> list[int]:
        """The phrases that have one of these tags, or are cues of one of these scopes."""
        chosen = self._batch.chosen
        if marks not in chosen:
            chosen[marks] = self._batch.choose(self.scanner.marked(marks))
        return chosen[marks][self._number]

    def first_tagged(self, *tags: str) -> int | None:
        return next(iter(self.all_marked(*tags)), None)

    def phrases_at(self, start: int, end: int) -> range:
        """The phrases that these offsets touch."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def words(self, first: int, last: int | None = None) -> str:
        return self.text[self.starts[first] : self.ends[first if last is None else last - 1]]

    def modifier(self, name: str, i: int) -> Modifier:
        return Modifier(name, self.entries[self.values[i]].value, self.starts[i], self.ends[i])
