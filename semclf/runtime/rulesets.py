"""Loads rule files, and gives each the mentions that its own lexicon finds."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from hashlib import sha256
from itertools import islice
from typing import Final, Generic, TypeVar

from semclf.errors import RecordError, SemclfError
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.notes import Decision, Level, Note, Rejected, Task, as_note
from semclf.query.diagnostics import Diagnostic, RuleError
from semclf.query.known_names import KnownNames, Lexicons
from semclf.query.rulefile import RuleFile
from semclf.query.yaml_file import read_source
from semclf.registry import Registry
from semclf.runtime.rule_files import NameOrPath, engine, rule_paths

Decided = TypeVar("Decided")
Loader = Callable[[Lexicons], RuleFile]
Judged = tuple[str | None, Sequence[Note]]
"""What gets one label: a patient with their notes, or None with a single note."""
BATCH = 500
"""How many notes, or patients, are extracted together."""


def open_rules(name_or_path: NameOrPath, extraction: Extraction) -> "Rules | RuleFolder":
    registry = Registry(extraction.plugins)
    path, members = rule_paths(name_or_path, registry)
    loaders = [partial(engine(member, registry), read_source(member)) for member in members]
    kind = RuleFolder if path.is_dir() else Rules
    return kind(loaders, extraction)


class RuleSet(Generic[Decided]):
    """Rule files that share an extraction, but for those that add terms of their own."""

    def __init__(self, loaders: Iterable[Loader], extraction: Extraction = DEFAULT) -> None:
        extended = cache(extraction.with_terms)
        self.files: dict[str, RuleFile] = {}
        faults: list[Diagnostic] = []
        for load in loaders:
            try:
                file = load(lambda own: KnownNames(extended(own).extractor.lexicon_of))
                self.files[file.task.name] = file
            except RuleError as error:
                faults += error.diagnostics
        if faults:
            raise RuleError(faults)
        self.tasks = {name: file.task for name, file in self.files.items()}
        self.extractions = {name: extended(task.terms) for name, task in self.tasks.items()}
        self._groups: list[tuple[list[str], tuple[str, ...]]] = []
        for own in dict.fromkeys(task.terms for task in self.tasks.values()):
            names = [name for name, task in self.tasks.items() if task.terms == own]
            self._groups.append((names, tuple(sorted({need for n in names for need in self.files[n].needs}))))

    @property
    def task(self) -> Task:
        if len(self.tasks) > 1:
            raise SemclfError(f"This needs one task. Name one file of the folder: {', '.join(self.tasks)}.")
        return next(iter(self.tasks.values()))

    @cached_property
    def level(self) -> Level:
        """What gets a label unless another level is asked for: the `level` that the files state."""
        levels = {file.level for file in self.files.values() if file.spec.level}
        if len(levels) > 1:
            raise SemclfError("The files of the folder state different levels. Choose one with --level.")
        return levels.pop() if levels else "document"

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the rules read, and that the input must have."""
        return tuple(dict.fromkeys(name for file in self.files.values() for name in file.columns))

    @property
    def fingerprint(self) -> str:
        """Changes whenever a rule file, an included file or the lexicon does."""
        parts = [extraction.fingerprint for extraction in self.extractions.values()]
        parts += [f"{name} {file.spec!r} {file.source.text}" for name, file in self.files.items()]
        return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]

    def check_level(self, level: Level) -> None:
        """Raises the reason, if the rules cannot run at this level."""
        for file in self.files.values():
            file.check_level(level)

    def classify(
        self,
        text_or_note: str | Note,
        level: Level | None = None,
        explain: bool = False,
        *,
        date: datetime.date | str | None = None,
    ) -> Decided:
        """Decide one note.

        Parameters
        ----------
        text_or_note : str or Note
            A Note also brings its date and its columns.
        level : {"document", "sentence", "patient"}, default: the file's own
            At patient level, the note is its patient's whole record.
        explain : bool, default False
            Also give the `trace` of every rule tried, and whether a default decision is a `near_miss`.
        date : date or str, optional
            The date of a text, as YYYY-MM-DD, so that a date in it also gives an `ago`.

        Examples
        --------
        >>> import semclf
        >>> semclf.load_rules("smoking").classify("Quit smoking in March 2019.", date="2019-08-01").rule
        'quit-within-a-year'
        """
        unit = None, [as_note(text_or_note, date)]
        return self._answer(self._decide(unit, self._extract(unit[1]), level, explain, False))

    def classify_all(
        self, notes: Iterable[str | Note | Rejected], level: Level | None = None, explain: bool = False
    ) -> list[Decided | Rejected]:
        """Decide many notes, in order. One on which a rule fails is `Rejected`, and never given the default.

        Parameters
        ----------
        notes : iterable of str, Note or Rejected
            Such as `read_notes` gives. A `Rejected` is passed on.
        level, explain
            As for `classify`.

        Examples
        --------
        >>> import semclf
        >>> [each.label for each in semclf.load_rules("smoking").classify_all(["Smokes.", "Knee pain."])]
        ['CURRENT SMOKER', 'UNKNOWN']
        """
        units = (note if isinstance(note, Rejected) else (None, [as_note(note)]) for note in notes)
        return self._answers(self.decisions(units, level, explain))

    def classify_patients(
        self, patients: Iterable[tuple[str, Sequence[Note]]], explain: bool = False
    ) -> list[Decided | Rejected]:
        """Decide each patient once, from all of their notes.

        Parameters
        ----------
        patients : iterable of (str, list of Note)
            Each patient's id, which becomes the decision's, with their notes, oldest first.
        explain : bool, default False
            As for `classify`.

        Examples
        --------
        >>> import semclf
        >>> notes = [semclf.Note("1", "Smokes."), semclf.Note("2", "Sprained ankle.")]
        >>> (decision,) = semclf.load_rules("smoking").classify_patients([("A", notes)])
        >>> decision.id, decision.label, decision.evidence[0].note
        ('A', 'CURRENT SMOKER', '1')
        """
        return self._answers(self.decisions(patients, "patient", explain))

    def decisions(
        self,
        units: Iterable[Judged | Rejected],
        level: Level | None = None,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> Iterator[dict[str, Decision] | Rejected]:
        """Each unit's decisions, by task. With `exhaustive`, a trace goes on after the rule that decides."""
        remaining = iter(units)
        while batch := list(islice(remaining, BATCH)):
            notes = [note for unit in batch if not isinstance(unit, Rejected) for note in unit[1]]
            extracted = {name: iter(own) for name, own in self._extract(notes).items()}
            for unit in batch:
                if isinstance(unit, Rejected):
                    yield unit
                    continue
                own = {name: list(islice(each, len(unit[1]))) for name, each in extracted.items()}
                try:
                    yield self._decide(unit, own, level, explain, exhaustive)
                except RecordError as error:
                    yield Rejected(unit[1][0].id if unit[0] is None else unit[0], str(error))

    def _extract(self, notes: Sequence[Note]) -> dict[str, list[Note]]:
        """For each file, the notes with the mentions that it needs."""
        extracted: dict[str, list[Note]] = {}
        for names, needs in self._groups:
            extracted |= dict.fromkeys(names, self.extractions[names[0]].extract_all(notes, concepts=needs))
        return extracted

    def _decide(
        self, unit: Judged, notes: dict[str, list[Note]], level: Level | None, explain: bool, exhaustive: bool
    ) -> dict[str, Decision]:
        level = level or self.level
        return {
            name: file.decide(notes[name][0], level, explain, exhaustive)
            if unit[0] is None
            else file.decide_patient(unit[0], notes[name], explain, exhaustive)
            for name, file in self.files.items()
        }

    def _answers(self, results: Iterable[dict[str, Decision] | Rejected]) -> list[Decided | Rejected]:
        return [result if isinstance(result, Rejected) else self._answer(result) for result in results]

    def _answer(self, decisions: dict[str, Decision]) -> Decided:
        raise NotImplementedError


class Rules(RuleSet[Decision]):
    """One rule file, as `load_rules` gives it. `labels` has its labels, in order of precedence."""

    kind: Final = "rules"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.labels

    def _answer(self, decisions: dict[str, Decision]) -> Decision:
        (decision,) = decisions.values()
        return decision


class RuleFolder(RuleSet[dict[str, Decision]]):
    """A folder of rule files. It has the methods of `Rules`, and gives a dict of decisions by file name."""

    kind: Final = "folder"
    labels = ()

    def _answer(self, decisions: dict[str, Decision]) -> dict[str, Decision]:
        return decisions
