"""A review of the corpus by people: the notes as they see them, and the results."""

import datetime
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from semclf import highlight
from semclf.columns import cell_of
from semclf.errors import SemclfError
from semclf.experiments.strata import STRATUM, WEIGHT
from semclf.formats.records import as_text
from semclf.notes import Note
from semclf.runtime.classifier import Classifier
from semclf.runtime.rulesets import Rules
from semclf.web.answer_log import AnswerLog, LoggedAnswer

if TYPE_CHECKING:
    from semclf.experiments.study import Study
    from semclf.learning.model import Model


class BlindNote(Struct, frozen=True):
    position: int
    id: str
    date: datetime.date | None
    pieces: list[str]
    """The text, with every second piece marked."""
    own: str | None
    """The reviewer's present answer."""
    answers: dict[str, str]
    """Each reviewer's, where they disagree."""


class ReviewStep(Struct, frozen=True):
    about: str
    """What the rule file says of its task."""
    labels: Sequence[str]
    done: int
    total: int
    undoable: bool
    note: BlindNote | None
    """None when the reviewer has labelled them all."""


def marked_pieces(note: Note, classifier: "Rules | Model") -> list[str]:
    """Marks all that rules look at, whether or not one fires, so that the marks give no label away."""
    hotspot = classifier.task.hotspot
    spans = [found.span() for found in re.finditer(hotspot, note.text, re.I)] if hotspot else []
    if isinstance(classifier, Rules):
        ((name, file),) = classifier.files.items()
        extracted = classifier.extractions[name].extract(note, concepts=file.needs)
        spans += [(mention.start, mention.end) for _, _, mention in file.reach.seen(extracted)]
    pieces, marks = [""], [highlight.Mark(*span) for span in spans]
    for piece, mark, _ in highlight.pieces(highlight.printable(note.text), marks):
        last_is_marked = len(pieces) % 2 == 0
        if bool(mark) == last_is_marked:
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


class Review:
    """It has its own process, as it loads a user's rules. `system` and `settings` are for `evaluate`."""

    def __init__(
        self, notes: Sequence[Note], log: AnswerLog, system: dict[str, Any], settings: dict[str, Any]
    ) -> None:
        self._notes, self._log, self._system, self._settings = notes, log, system, settings
        self._positions = {note.id: position for position, note in enumerate(notes)}
        if len(self._positions) < len(notes):
            raise SemclfError(
                "Some notes share an id, so their labels could not be told apart. See --id-column."
            )

    def warm(self) -> None:
        import semclf.api.studies  # noqa: F401

    def note(self, reviewer: str, position: int | None = None, after: int = -1) -> ReviewStep:
        """The note at a position, or else the next that the reviewer has not labelled."""
        answers, classifier = self._log.reviews().answers, self._classifier()
        own = {
            id: label for id, given in answers.items() for name, label in given.items()
            if name.casefold() == reviewer.casefold() and id in self._positions
        }  # fmt: skip
        if position is None:
            order = [*range(after + 1, len(self._notes)), *range(after + 1)]
            position = next((at for at in order if self._notes[at].id not in own), None)
        blind = None
        if position is not None:
            note = self._at(position)
            others = answers.get(note.id, {})
            disputed = len(set(others.values())) > 1
            blind = BlindNote(
                position,
                note.id,
                note.date,
                marked_pieces(note, classifier),
                own.get(note.id),
                others if disputed else {},
            )
        labels = self._labels(classifier)
        about = classifier.files[classifier.task.name].spec.about if isinstance(classifier, Rules) else None
        return ReviewStep(
            str(about or ""), labels, len(own), len(self._notes), bool(self._log.standing(reviewer)), blind
        )

    def answer(self, reviewer: str, position: int, label: str, settles: bool) -> ReviewStep:
        if label not in self._labels(self._classifier()):
            raise SemclfError("The rule file no longer has that label. Reload the page.")
        note = self._at(position)
        stratum, weight = (as_text(cell_of(note.metadata, name)) for name in (STRATUM, WEIGHT))
        self._log.add(LoggedAnswer(note.id, label, reviewer, stratum, weight, settles))
        return self.note(reviewer, after=position)

    def undo(self, reviewer: str) -> ReviewStep:
        return self.note(reviewer, self._positions.get(self._log.undo(reviewer) or ""))

    def results(self) -> dict[str, Any]:
        """The figures of `semclf evaluate`, and the notes on which reviewers still disagree."""
        from semclf.api.studies import evaluate

        reviews, figures = self._log.reviews(), []
        try:
            if not reviews.labels:
                raise SemclfError("No note has a label yet.")
            found = evaluate(self._notes, self._log.files, **self._system, **self._settings)
            metrics = found.systems[0].metrics
            named = {title: metrics[name] for name, title in found.leading.items() if name in metrics}
            named |= {f"prevalence of {label}": share for label, share in found.prevalence.items()}
            figures = [{"name": name, **msgspec.structs.asdict(estimate)} for name, estimate in named.items()]
            caption = "\n".join([f"{found.design.partition('. ')[0]}.", *found.warnings])
        except SemclfError as error:
            caption = str(error)
        agreement = reviews.agreement()
        pairs = [f"{pair}." for pair in agreement.pairs] if agreement else ["No note has two reviewers yet."]
        return {
            "figures": figures,
            "caption": caption,
            "agreement": "\n".join(pairs),
            "disagreements": [
                {"position": self._positions[id], "id": id, "answers": reviews.answers[id]}
                for id in reviews.unresolved
                if id in self._positions
            ],
        }

    def _classifier(self) -> "Rules | Model":
        """Rules are read anew, since the workbench may have changed them."""
        return self._system.get("model") or self._study.load_rules(self._system["rules"])

    def _labels(self, classifier: Classifier) -> list[str]:
        return list(dict.fromkeys(map(self._study.renamed, classifier.labels)))

    def _at(self, position: int) -> Note:
        if position not in range(len(self._notes)):
            raise SemclfError(f"The review has {len(self._notes):,} notes, counted from 0.")
        return self._notes[position]

    @cached_property
    def _study(self) -> "Study":
        from semclf.experiments.study import Study

        return Study(**self._settings)
