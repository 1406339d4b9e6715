"""Turns the names that a server is started with into what it serves."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from semclf.api.corpora import read_notes
from semclf.errors import SemclfError
from semclf.experiments.authoring.answer_key import TrueLabels
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.notes import Level, Note, Rejected
from semclf.registry import Registry
from semclf.runtime.rule_files import rule_paths
from semclf.web.answer_log import AnswerLog
from semclf.web.review import Review
from semclf.web.services import NoteService, RuleService
from semclf.web.workbench.bench import Workbench
from semclf.web.workbench.held_corpus import HeldCorpus
from semclf.web.workbench.open_files import RuleDocument

if TYPE_CHECKING:
    from semclf.learning.model import Model
    from semclf.web.board import Board

NOTES, CHARACTERS = 50_000, 200_000_000
"""The most that the workbench holds."""
DEMO_PATIENTS = 24
DEMO_COLUMNS = "age", "sex", "temperature", "heartrate", "sbp", "o2sat"


class Offer:
    """Rule files for the workbench, a model for the board, and both for the API, each by name."""

    def __init__(
        self,
        rules: Sequence[str] = (),
        model: "tuple[str, Model] | None" = None,
        *,
        notes: Iterable[Note] = (),
        label: str | None = None,
        relabel: Mapping[str, str] | None = None,
        label_files: Sequence[Path] = (),
        patient_column: str | None = None,
        level: Level | None = None,
        patients: Iterable[Note | Rejected] = (),
        rank: str | None = None,
        extraction: Extraction = DEFAULT,
    ) -> None:
        """`notes` and their `label` column are the workbench's. `patients` start on the board."""
        self.registry, self.level = Registry(extraction.plugins), level
        self.model_name: str | None
        self.model_name, trained = model or (None, None)
        self.rules: dict[str, Path] = {}
        self.documents: dict[str, RuleDocument] = {}
        members = dict(map(self._open, rules))
        self.rule_service = RuleService(members, extraction)
        self.note_service = NoteService(trained, level, extraction)
        truth = TrueLabels(label or ("label" if label_files else None), relabel or {})
        self.workbench = Workbench(
            HeldCorpus(held(notes), truth, label_files, patient_column), level, extraction
        )
        self.review: Review | None = None
        self.board = _board(trained, rank, patients) if trained else None

    @property
    def classifiers(self) -> list[str]:
        return [*self.rules, *filter(None, [self.model_name])]

    @property
    def pages(self) -> list[str]:
        offered = {"workbench": self.rules, "review": self.review, "board": self.board, "docs": True}
        return [name for name, behind in offered.items() if behind]

    def add_review(self, log: Path, settings: dict[str, Any]) -> None:
        """By the labels of the first rule file, or else the model. `settings` are keywords of `evaluate`."""
        corpus, first = self.workbench.corpus, next(iter(self.documents.values()), None)
        others = [file for file in corpus.label_files if file != log]
        system = {"rules": first.path} if first else {"model": self.note_service.model}
        self.review = Review(corpus.notes, AnswerLog(log, others), system, settings)

    def _open(self, given: str) -> tuple[Path, list[Path]]:
        """A file is writable if it was given by its path, and not by its name in the library."""
        path, members = rule_paths(given, self.registry)
        name = path.resolve().name if path.is_dir() else path.stem
        if name in self.classifiers:
            raise SemclfError(f"Two of the rule files, folders and models are named '{name}'. Rename one.")
        self.rules[name] = path
        for member in members:
            shown = f"{name}/{member.name}" if path.is_dir() else member.name
            self.documents[shown] = RuleDocument(member, writable=path == Path(given))
        return path, members


def named_model(path: Path, plugins: Sequence[Path]) -> "tuple[str, Model]":
    from semclf.api.models import load_model

    return path.stem, load_model(path, plugins=plugins)


def demo_offer() -> Offer:
    """The smoking rules on their demo corpus, and a board of patients whom its model has not seen."""
    from semclf.api.models import train

    model = train("demo:triage", label="icu", split="split", features="lda:12", classifier="auc-svm")
    triage, smoking = (
        [note for note in read_notes(name) if isinstance(note, Note)]
        for name in ("demo:triage", "demo:smoking")
    )
    patients = (
        replace(note, metadata={column: note.metadata[column] for column in DEMO_COLUMNS})
        for note in triage
        if note.metadata["split"] == "test"
    )
    arrivals = (
        datetime.now().replace(microsecond=0) - timedelta(minutes=7 * n) for n in range(DEMO_PATIENTS)
    )
    present = [
        replace(note, date=at.date(), time=at.time()) for at, note in zip(arrivals, patients, strict=False)
    ]
    return Offer(["smoking"], ("icu", model), notes=smoking, label="label", patients=present)


def held(notes: Iterable[Note]) -> list[Note]:
    held, characters = [], 0
    for note in notes:
        held.append(note)
        characters += len(note.text)
        if len(held) > NOTES or characters > CHARACTERS:
            raise SemclfError(
                f"The workbench holds {NOTES:,} notes, of {CHARACTERS:,} characters in all. "
                "Choose some with --where, and measure the whole with `semclf rules coverage`."
            )
    return held


def _board(model: "Model", rank: str | None, patients: Iterable[Note | Rejected]) -> "Board | None":
    from semclf.web.board import PATIENTS, Board, risk_label

    if len(patients := list(patients)) > PATIENTS:
        raise SemclfError(
            f"The board holds {PATIENTS:,} patients, and the notes have {len(patients):,}. "
            "Choose some with --where, as in --where date=2024-01-08."
        )
    label = risk_label(model, rank)
    board = None if label is None else Board(model, label)
    for note in patients:
        if board is None:
            raise SemclfError(f"Say which label is the risk, with --rank: {', '.join(model.labels)}.")
        board.put(note)
    return board
