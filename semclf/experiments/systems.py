"""Gets the decisions of one system under comparison."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.analysis import Run
from semclf.evaluation.results import System
from semclf.experiments.study import Name, Study
from semclf.learning.boosting import Rule
from semclf.learning.examples import Example
from semclf.learning.model import Model
from semclf.learning.recipes import check_level, compile_pattern
from semclf.learning.storage import ModelHeader
from semclf.notes import Decision, Level, Note, Rejected
from semclf.registry import Registry


def fit_and_decide(
    header: ModelHeader,
    registry: Registry,
    train: list[Example],
    validate: list[Example],
    test: list[Example],
) -> tuple[list[Decision], list[Rule]]:
    """Builds the model anew, so that nothing learned passes from one fold to another."""
    recipe = header.recipe
    model = Model.blank(header, registry)
    try:
        model.fit(train, validate)
        return model.decide_examples(test), model.rules()
    except SemclfError as error:
        raise SemclfError(
            f"{recipe.features}, {recipe.classifier}, {recipe.level}: {error}"
        ) from error.__cause__


@dataclass
class Fixed:
    """A rule file or a saved model: it learns nothing, so it answers once for all folds."""

    classifier: Any
    systems: list[System]
    gate: str | None
    relabel: Mapping[str, str]
    """From its own labels to those of the notes."""
    prepare: Callable[[Note], Note] = lambda note: note
    rules: Sequence[Rule] = ()

    @classmethod
    def of_rules(cls, study: Study, name: Name, levels: Sequence[Level]) -> Self:
        rules = study.load_rules(name)
        task = rules.task.name
        systems = [System(f"rules:{name}", level=check_level(level)) for level in levels]
        return cls(
            rules,
            systems,
            study.gate,
            study.relabel or {},
            lambda note: rules.extract(note, whole=True)[task],
        )

    @classmethod
    def of_model(cls, study: Study, model: Model, level: Level | None) -> Self:
        system = System(model.recipe.classifier, model.recipe.features, level or model.recipe.level)
        return cls(model, [system], study.gate, study.relabel or {}, rules=model.rules())

    def runs(self, examples: Sequence[Example], warnings: list[str]) -> list[Run]:
        names = self._names({example.label for example in examples}, warnings)
        gate, default = compile_pattern(self.gate or "", "gate"), self.classifier.task.default
        if self.gate and not default:
            raise SemclfError("A gate needs a label for the notes it stops, and this model has no default.")
        passed = [bool(gate.search(example.note.text)) for example in examples]
        notes = [self.prepare(example.note) for example, kept in zip(examples, passed, strict=True) if kept]
        stopped = Decision(
            "", default, (), scores={default: 1.0} if isinstance(self.classifier, Model) else None
        )
        runs = []
        for system in self.systems:
            answers = iter(self.classifier.classify_all(notes, system.level))
            decisions = [_renamed(next(answers) if kept else stopped, names) for kept in passed]
            runs.append(Run(system, [decisions], self.rules))
        return runs

    def _names(self, truths: set[str], warnings: list[str]) -> dict[str, str]:
        """Each of its labels, as the notes spell it."""
        own, name = self.classifier.task.labels, self.systems[0].classifier
        spellings = {label.casefold(): label for label in truths}
        mapped = {label: self.relabel.get(label, label) for label in own}
        names = {label: spellings.get(new.casefold(), new) for label, new in mapped.items()}
        missing = truths - set(names.values())
        if missing == truths:
            raise SemclfError(
                f"{name} answers {', '.join(own)}, but no note has any of those labels. "
                "Check --label, or pair the labels with --relabel ANSWER=LABEL."
            )
        warnings.extend(f"{name} never answers '{label}'." for label in sorted(missing))
        return names


def _renamed(decision: Decision | Rejected, names: dict[str, str]) -> Decision:
    if isinstance(decision, Rejected):
        raise SemclfError(
            f"Note {decision.id} could not be classified, so nothing is scored. {decision.error}"
        )
    scores: dict[str, float] = {}
    for label, score in (decision.scores or {}).items():
        scores[names[label]] = scores.get(names[label], 0) + score
    return replace(decision, label=names[decision.label], scores=scores or None)
