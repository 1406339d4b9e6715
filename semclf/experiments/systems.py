"""Gets the decisions of one system under comparison."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any, Self

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.reference import SystemRun
from semclf.evaluation.scorecard import FAILED, System
from semclf.experiments.strata import drawer_mark
from semclf.experiments.study import Study
from semclf.formats.dates import moment
from semclf.formats.rejections import rejection
from semclf.learning.examples import Example
from semclf.learning.model import Model
from semclf.learning.recipes import check_level, compile_pattern
from semclf.learning.storage import ModelHeader
from semclf.notes import Decision, Evidence, Level, Note, Rejected
from semclf.query.roll_up import RollUpMethod, roll_up
from semclf.registry import Registry
from semclf.runtime.rule_files import NameOrPath
from semclf.runtime.rulesets import Rules


def fit_and_decide(
    header: ModelHeader,
    registry: Registry,
    train: list[Example],
    validate: list[Example],
    test: list[Example],
) -> SystemRun:
    """Builds the model anew, so that nothing learned passes from one fold to another."""
    recipe, task, model = header.recipe, header.task, Model.blank(header, registry)
    try:
        decisions = model.fit(train, validate).decide_examples(test)
    except SemclfError as error:
        raise SemclfError(
            f"{recipe.features}, {recipe.classifier}, {recipe.level}: {error}"
        ) from error.__cause__
    filtered = recipe.filtered if task.hotspot or task.concepts else None
    system = System(recipe.classifier, recipe.features, recipe.level, filtered)
    return SystemRun(system, [list(map(_placed, decisions, test))], model.rules(), model.threshold)


def analysed(examples: list[Example], analyse: Callable[[list[Note]], list[Note]]) -> list[Example]:
    """With all their notes passed through `analyse` at once."""
    notes = iter(analyse([note for example in examples for note in example.notes]))
    return [example.with_notes(list(islice(notes, len(example.notes)))) for example in examples]


@dataclass
class FixedSystem:
    """A rule file or a saved model: it learns nothing, so it answers once for all folds."""

    classifier: Rules | Model
    systems: list[System]
    study: Study
    roll_up: RollUpMethod = "date"
    """How rules that judge notes or sentences decide a patient."""

    @classmethod
    def of_rules(
        cls, study: Study, name: NameOrPath, levels: Sequence[Level | None], roll_up: RollUpMethod = "date"
    ) -> Self:
        """A level of None is the file's own."""
        rules = study.load_rules(name)
        own = [check_level(level or rules.level) for level in levels]
        for level in own:
            rules.check_level(level)
        return cls(rules, [System(f"rules:{name}", level=level) for level in own], study, roll_up)

    @classmethod
    def of_model(cls, study: Study, model: Model, level: Level | None) -> Self:
        own = model.level if level in (None, "patient") else level
        return cls(model, [System(model.recipe.classifier, model.recipe.features, own)], study)

    @property
    def default(self) -> str:
        """In the notes' words."""
        return self.study.renamed(self.classifier.task.default)

    def runs(self, examples: Sequence[Example], drawers: set[str], warnings: list[str]) -> list[SystemRun]:
        """`drawers` has the marks of what drew the examples, if they are a sample that tells."""
        classifier = self.classifier
        model = classifier if isinstance(classifier, Model) else None
        names = self._names({example.label for example in examples}, warnings)
        gate, default = compile_pattern(self.study.gate or "", "gate"), classifier.task.default
        if self.study.gate and not default:
            raise SemclfError("A gate needs a label for the notes it stops, and this model has no default.")
        passed = [bool(gate.search(example.note.text)) for example in examples]
        judged = self._extracted(list(compress(examples, passed)))
        stopped = Decision("", default, (), scores={default: 1.0} if model else None)
        rules, threshold = (model.rules(), model.threshold) if model else ((), None)
        runs = []
        for system in self.systems:
            answers = map(_placed, self.decide(judged, system.level), judged)
            decisions = [self._renamed(next(answers) if kept else stopped, names) for kept in passed]
            if failed := sum(decision.label == FAILED for decision in decisions):
                warnings.append(
                    f"{system.name} failed on {failed:,} of {len(decisions):,}, which count as wrong."
                )
            own_mark = drawer_mark(classifier, system.level) if drawers else None
            runs.append(
                SystemRun(system, [decisions], rules, threshold, may_have_drawn=drawers <= {own_mark})
            )
        return runs

    def _extracted(self, examples: list[Example]) -> list[Example]:
        """Once for all the levels of a rule file."""
        if isinstance(self.classifier, Model) or len(self.systems) == 1:
            return examples
        return analysed(examples, self.classifier.extractions[self.classifier.task.name].extract_all)

    def decide(
        self, examples: Sequence[Example], level: Level | None, explain: bool = False
    ) -> Sequence[Decision | Rejected]:
        """In the classifier's own labels."""
        classifier = self.classifier
        if not any(example.timeline for example in examples):
            return classifier.classify_all([example.note for example in examples], level, explain)
        if level == "patient" or isinstance(classifier, Model):
            return classifier.classify_patients(
                [(example.note.id, example.notes) for example in examples], explain
            )
        decisions = iter(classifier.classify_all([note for e in examples for note in e.notes], level))
        return [self._rolled_up(classifier, e, list(islice(decisions, len(e.notes)))) for e in examples]

    def _rolled_up(self, rules: Rules, example: Example, decisions: list[Any]) -> Any:
        if failure := next((each for each in decisions if isinstance(each, Rejected)), None):
            return failure
        dated = list(zip(map(moment, example.notes), decisions, strict=True))
        rolled: Any = roll_up(example.note.id, dated, rules.tasks, self.roll_up)
        cited = next(each for each in decisions if each.id == rolled.note).evidence
        return replace(rolled, evidence=tuple(replace(item, note=rolled.note) for item in cited))

    def _names(self, truths: set[str], warnings: list[str]) -> dict[str, str]:
        """Each of its labels, as the notes spell it."""
        own, name = self.classifier.task.labels, self.systems[0].classifier
        spellings = {label.casefold(): label for label in truths}
        mapped = {label: self.study.renamed(label) for label in own}
        names = {label: spellings.get(new.casefold(), new) for label, new in mapped.items()}
        missing = truths - set(names.values())
        if missing == truths:
            raise SemclfError(
                f"{name} answers {', '.join(own)}, but no note has any of those labels. "
                "Check --label, or pair the labels with --relabel ANSWER=LABEL."
            )
        warnings.extend(f"{name} never answers '{label}'." for label in sorted(missing))
        return names

    def _renamed(self, decision: Decision | Rejected, names: dict[str, str]) -> Decision:
        if isinstance(decision, Rejected):
            self.study.rejected.append(decision)
            logging.getLogger("semclf").warning(rejection(None, decision.id, decision.error).error)
            return Decision(decision.id, FAILED, ())
        scores: dict[str, float] = {}
        for label, score in (decision.scores or {}).items():
            scores[names[label]] = scores.get(names[label], 0) + score
        return replace(decision, label=names[decision.label], scores=scores or None)


def _placed(decision: Any, example: Example) -> Any:
    """A report shows a patient's notes as one text, so the evidence is moved to its place in that."""
    if not example.timeline or isinstance(decision, Rejected):
        return decision
    starts = {note.id: example.note.text.find(note.text) for note in example.notes}

    def moved(item: Evidence) -> Evidence:
        if item.start is None or item.end is None or (by := starts.get(item.note or "")) is None:
            return Evidence(item.text, term=item.term)
        return Evidence(item.text, item.start + by, item.end + by, term=item.term)

    return replace(decision, evidence=tuple(map(moved, decision.evidence)))
