"""Loads rule files by name or path, and gives each the findings of its own lexicon."""

import datetime
import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar, Unpack

from semclf.errors import RecordError, SemclfError, did_you_mean
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.files import shipped
from semclf.notes import Decision, Level, Note, Rejected, Task, as_note
from semclf.query.diagnostics import Diagnostic, RuleError
from semclf.query.reading import read_source
from semclf.query.rulefile import RuleFile
from semclf.query.vocabulary import Lexicons
from semclf.registry import Registry
from semclf.runtime.extractions import ExtractionKeywords, read_extraction

Answer = TypeVar("Answer")
Name = str | os.PathLike[str]
Loader = Callable[[Lexicons], RuleFile]
XQUERY = ("xq", "xquery")


def load_rules(name_or_path: Name, **additions: Unpack[ExtractionKeywords]) -> "Rules | RuleFolder":
    """A rule file or a folder of them, by path or by its name in the library. Faults raise RuleError."""
    return open_rules(name_or_path, read_extraction(**additions))


def open_rules(name_or_path: Name, extraction: Extraction) -> "Rules | RuleFolder":
    registry = Registry(extraction.plugins)
    path, members = rule_paths(name_or_path, registry)
    loaders = [partial(engine(member, registry), read_source(member)) for member in members]
    kind = RuleFolder if path.is_dir() else Rules
    return kind(loaders, extraction)


def rule_paths(name_or_path: Name, registry: Registry) -> tuple[Path, list[Path]]:
    """The file or folder that a name means, and its rule files."""
    suffixes = {*registry.names("rule_engines"), *XQUERY}
    path = _locate(os.fspath(name_or_path), suffixes)
    members = _members(path, suffixes) if path.is_dir() else [path]
    for name, count in Counter(member.stem for member in members).items():
        if count > 1:
            raise SemclfError(f"{path} has two rule files named {name}. Rename or move one.")
    return path, members


def library() -> dict[str, Path]:
    """The shipped folders and tasks, by name."""
    root = shipped("rules")
    paths = (path for path in root.rglob("[!_.]*") if path.is_dir() or path.suffix == ".yaml")
    return dict(sorted((path.relative_to(root).with_suffix("").as_posix(), path) for path in paths))


class RuleSet(Generic[Answer]):
    """Rule files that share an extraction, but for those that add terms of their own."""

    def __init__(self, loaders: Iterable[Loader], extraction: Extraction = DEFAULT) -> None:
        extended = cache(extraction.with_terms)
        self.files: dict[str, RuleFile] = {}
        faults: list[Diagnostic] = []
        for load in loaders:
            try:
                file = load(lambda own: extended(own).extractor.lexicon)
                self.files[file.task.name] = file
            except RuleError as error:
                faults += error.diagnostics
        if faults:
            raise RuleError(faults)
        self.tasks = {name: file.task for name, file in self.files.items()}
        self._groups: list[tuple[Extraction, tuple[str, ...], list[str]]] = []
        for own in dict.fromkeys(task.terms for task in self.tasks.values()):
            tasks = [task for task in self.tasks.values() if task.terms == own]
            concepts = {concept for task in tasks for concept in task.concepts}
            wanted = tuple(sorted(concepts)) if all(task.concepts for task in tasks) else ()
            self._groups.append((extended(own), wanted, [task.name for task in tasks]))

    @property
    def task(self) -> Task:
        if len(self.tasks) > 1:
            raise SemclfError(f"This needs one task. Name one file of the folder: {', '.join(self.tasks)}.")
        return next(iter(self.tasks.values()))

    @property
    def fingerprint(self) -> str:
        """Changes whenever a rule file, an included file or the lexicon does."""
        parts = [extraction.fingerprint for extraction, _, _ in self._groups]
        parts += [f"{name} {file.spec!r} {file.source.text}" for name, file in self.files.items()]
        return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]

    def extract(self, note: Note, whole: bool = False) -> dict[str, Note]:
        """The note with the findings that each file needs or, if `whole`, with all of them."""
        notes = dict.fromkeys(self.files, note)
        for extraction, concepts, names in self._groups:
            notes |= dict.fromkeys(names, extraction.extract(note, concepts=() if whole else concepts))
        return notes

    def decisions(
        self, note: Note, level: Level = "document", explain: bool = False, exhaustive: bool = False
    ) -> dict[str, Decision]:
        notes = self.extract(note)
        return {
            name: file.decide(notes[name], level, explain, exhaustive) for name, file in self.files.items()
        }

    def classify(
        self,
        text_or_note: str | Note,
        level: Level = "document",
        explain: bool = False,
        *,
        date: datetime.date | str | None = None,
    ) -> Answer:
        """`date` dates a text."""
        return self._answer(self.decisions(as_note(text_or_note, date), level, explain))

    def classify_all(
        self, notes: Iterable[str | Note | Rejected], level: Level = "document", explain: bool = False
    ) -> list[Answer | Rejected]:
        """One result a note, in order. A note on which a rule fails is Rejected, never given the default."""
        return [n if isinstance(n, Rejected) else self._attempt(as_note(n), level, explain) for n in notes]

    def _attempt(self, note: Note, level: Level, explain: bool) -> Answer | Rejected:
        try:
            return self.classify(note, level, explain)
        except RecordError as error:
            return Rejected(note.id, str(error))

    def _answer(self, decisions: dict[str, Decision]) -> Answer:
        raise NotImplementedError


class Rules(RuleSet[Decision]):
    """One rule file."""

    kind = "rules"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.labels

    def _answer(self, decisions: dict[str, Decision]) -> Decision:
        (decision,) = decisions.values()
        return decision


class RuleFolder(RuleSet[dict[str, Decision]]):
    """A folder of rule files, whose decisions go by the files' names."""

    kind, labels = "folder", ()

    def _answer(self, decisions: dict[str, Decision]) -> dict[str, Decision]:
        return decisions


def _locate(name: str, suffixes: set[str]) -> Path:
    path = Path(name)
    if path.is_file() and path.name.startswith("_"):
        raise SemclfError(f"{path} holds shared definitions. Name its folder, or a file that includes it.")
    if (path.is_file() and path.suffix) or (name and path.is_dir() and _members(path, suffixes)):
        return path
    if shelved := library().get(name.rstrip("/")):
        return shelved
    if path.exists():
        raise SemclfError(f"'{name}' is not a rule file, and holds none. `semclf rules new` writes one.")
    beside = map(str, _members(path.parent, suffixes)) if path.parent.is_dir() else ()
    hint = did_you_mean(name, [*library(), *beside]) or " `semclf rules list` shows the library."
    raise SemclfError(f"There is no rule file, folder or library task '{name}'.{hint}")


def _members(folder: Path, suffixes: set[str]) -> list[Path]:
    """A name that starts with an underscore marks shared definitions, which are no task."""
    return sorted(path for path in folder.glob("[!_.]*") if path.suffix[1:].lower() in suffixes)


def engine(path: Path, registry: Registry) -> Any:
    suffix = path.suffix[1:].lower()
    if suffix in XQUERY and suffix not in registry.names("rule_engines"):
        raise SemclfError(f"{path} is XQuery. In a clone of semclf, run: pip install ./plugins/semclf-xquery")
    return registry.get("rule_engines", suffix)
