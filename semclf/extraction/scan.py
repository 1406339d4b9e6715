"""A note as the grammar sees it: a row of phrases, each with a class and a meaning."""

import numpy as np
from msgspec import Struct

from semclf.extraction.grammar import KINDS
from semclf.extraction.knowledge import HABIT, Entry, Knowledge
from semclf.extraction.lexicon import Lexicon
from semclf.extraction.tokens import tokenize
from semclf.notes import Modifier, Note

MOST_MODIFIERS = 16
ABNORMAL_RESULT = "abnormal result"


class Problem(Struct, frozen=True, gc=False):
    """What the lexicon says of a problem."""

    name: str
    ancestors: tuple[str, ...]
    code: str | None = None
    place: str | None = None
    habit: str | None = None
    """The kind of substance use that it belongs to."""

    def is_a(self, concept: str) -> bool:
        return concept == self.name or concept in self.ancestors


class Mention(Struct, gc=False):
    """A finding in the making. Its phrases run from `first` to before `last`."""

    problem: Problem
    first: int
    head: int
    last: int
    modifiers: list[Modifier] = []
    said: dict[str, tuple[str, int, int]] = {}
    """For each field, its value and the offsets of its cue."""
    twins: "tuple[Mention, ...]" = ()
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
        self[name] = Problem(name, ancestors, concept.code, concept.place, next(habits, None))
        return self[name]

    def kind_of(self, parent: str, name: str) -> Problem:
        """A problem that the lexicon does not list."""
        return Problem(name, (parent, *self[parent].ancestors))


class Scanner:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.matcher = knowledge, knowledge.matcher()
        self.problems = Problems(Lexicon(knowledge.concepts))
        entries = knowledge.entries
        self.kinds = np.frombuffer("".join([entry.kind for entry in entries]).encode(), np.uint8)
        self.is_cue = np.array([entry.cue is not None for entry in entries])
        self.is_head = np.array([bool(entry.problem) or entry.kind == KINDS["measure"] for entry in entries])
        self._leading_to: dict[tuple[str, ...], np.ndarray] = {}

    def leading_to(self, concepts: tuple[str, ...]) -> np.ndarray:
        """Which entries can give rise to one of the concepts or their kinds."""
        if concepts not in self._leading_to:
            problems, measures = self._origins(concepts)
            self._leading_to[concepts] = np.array(
                [
                    not problems.isdisjoint((entry.problem, *entry.others))
                    or (entry.kind == KINDS["measure"] and entry.value in measures)
                    for entry in self.knowledge.entries
                ]
            )
        return self._leading_to[concepts]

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
    __slots__ = (
        "bounds",
        "cues",
        "date",
        "ends",
        "entries",
        "heads",
        "kinds",
        "scanner",
        "starts",
        "text",
        "values",
    )

    def __init__(self, scanner: Scanner, note: Note) -> None:
        self.scanner, self.text, self.date, self.entries = (
            scanner,
            note.text,
            note.date,
            scanner.knowledge.entries,
        )
        sentence_ends = np.array([sentence.end for sentence in note.sentences], np.int64)
        starts, ends, values, bounds = scanner.matcher.match(tokenize(note.text), sentence_ends)
        self.starts, self.ends, self.values = starts.data, ends.data, values.data
        self.bounds: list[int] = bounds.tolist()
        """Where each sentence's phrases begin."""
        self.kinds: str = scanner.kinds.take(values).tobytes().decode()
        self.heads: list[int] = scanner.is_head.take(values).nonzero()[0].tolist()
        self.cues: list[int] = scanner.is_cue.take(values).nonzero()[0].tolist()

    def sentence(self, index: int) -> tuple[int, int]:
        """Its phrases. One of the class `end` follows, so that a look to either side meets no other's."""
        return self.bounds[index], self.bounds[index + 1] - 1

    def heads_for(self, concepts: tuple[str, ...]) -> list[int]:
        return self.scanner.leading_to(concepts).take(np.asarray(self.values)).nonzero()[0].tolist()

    def entry(self, i: int) -> Entry:
        return self.entries[self.values[i]]

    def words(self, first: int, last: int | None = None) -> str:
        return self.text[self.starts[first] : self.ends[first if last is None else last - 1]]

    def modifier(self, name: str, i: int) -> Modifier:
        return Modifier(name, self.entries[self.values[i]].value, self.starts[i], self.ends[i])
