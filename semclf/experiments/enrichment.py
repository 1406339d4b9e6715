"""Weights labels that came without their sample's columns, where they are plainly no fair share of the notes.

Reviewers often send back only ids and labels. Counted as they are, those of a stratified sample give a
sensitivity far above the truth. So the strata are found again, from what a system answers. Where
there is no such system, no figure is given.
"""

import os
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.experiments.labelled import LabelledSet
from semclf.experiments.randomness import chance_alike
from semclf.experiments.sampling import is_near_miss
from semclf.experiments.strata import MOST_UNREVIEWED, STRATUM, WEIGHT, is_picked
from semclf.experiments.study import Study
from semclf.experiments.systems import FixedSystem
from semclf.learning.examples import Example
from semclf.learning.model import Model
from semclf.notes import Rejected

CHANCE = 0.001
"""Labelled notes are taken for a simple random sample unless chance would make them so unusual less often."""
TESTED = 1000
"""How many of the labelled notes, and of the others, that test looks at."""


def weigh(found: LabelledSet, study: Study, system: FixedSystem | None = None) -> list[str]:
    """Makes a sample of the labelled notes, if need be, and gives the notices for the report.

    The strata are the `system`'s answers, or else those of the task's rules.
    """
    notices, others = [], found.unlabelled.lowest(found.unlabelled.offered)
    if others and not found.sample.members and not any(is_picked(each.note) for each in found.examples):
        if system is None and isinstance(study.task, str | os.PathLike):
            system = FixedSystem.of_rules(study, study.task, [None])
        notices = _weigh_by_answers(found, others, system) if system else _check_by_words(found, others)
    if study.operating_point:
        found.examples = found.weighted_examples()
    return notices


def _check_by_words(found: LabelledSet, others: list[Example]) -> list[str]:
    """Words show that notes were chosen, but strata made of words undo only about half of the bias."""
    if found.stand_together or chance_alike(_spaced(found.examples), others[:TESTED]) >= CHANCE:
        return []
    fault = (
        f"The labelled {found.unit}s are plainly no random share of all the {found.unit}s, so figures on "
        "them do not hold for the corpus. If `semclf sample` drew them, give its sheet as a further --labels."
    )
    if not found.reviews.answers:
        return [fault]
    raise SemclfError(f'{fault} To use them as they are, add --where "{found.label}!=".')


def _weigh_by_answers(found: LabelledSet, others: list[Example], system: FixedSystem) -> list[str]:
    examples = found.examples
    if not _differ(Counter(_strata(system, _spaced(examples))), Counter(_strata(system, others[:TESTED]))):
        return []
    strata = _strata(system, examples)
    reviewed, rest = Counter(strata), Counter(_strata(system, others))
    sizes = {
        name: reviewed[name] + rest[name] * found.unlabelled.offered / len(others) for name in reviewed | rest
    }
    unlike = (
        f"The labelled {found.unit}s differ from the others in what {system.systems[0].classifier} answers"
    )
    if sum(sizes[name] for name in rest.keys() - reviewed.keys()) > MOST_UNREVIEWED * sum(sizes.values()):
        return [f"{unlike}, and a common answer has no label. Only its PPVs hold for the whole corpus."]

    def placed(example: Example, name: str) -> Example:
        cells = {STRATUM: name, WEIGHT: sizes[name] / max(reviewed[name], 1)}
        return replace(example, note=replace(example.note, metadata=example.note.metadata | cells))

    found.examples = list(map(placed, examples, strata))
    for number, example in enumerate(found.examples):
        found.sample.enter(number, example.note, reviewed=True)
    for name in rest.keys() - reviewed.keys():
        found.sample.enter(name, placed(others[0], name).note, reviewed=False)
    return [
        f"{unlike}, so they were weighted to the whole corpus by its answers. If `semclf sample` drew them, "
        "give its sheet as a further --labels for the exact weights."
    ]


def _spaced(examples: list[Example]) -> list[Example]:
    return examples[:: 1 + len(examples) // TESTED]


def _strata(system: FixedSystem, examples: Sequence[Example]) -> list[str]:
    """As `semclf sample` makes them."""
    classifier = system.classifier
    decisions = system.decide(examples, system.systems[-1].level, explain=not isinstance(classifier, Model))
    strata = []
    for decision in decisions:
        if isinstance(decision, Rejected):
            strata.append("failed")
        else:
            answer = system.study.renamed(decision.label)
            strata.append(f"{answer}, {answer == system.default and is_near_miss(decision, classifier)}")
    return strata


def _differ(labelled: Counter[str], others: Counter[str]) -> bool:
    """Whether any stratum has another share of the one than of the other, by Fisher's exact test."""
    from scipy.stats import fisher_exact

    names = labelled | others
    tables = ([[each[name], each.total() - each[name]] for each in (labelled, others)] for name in names)
    return any(fisher_exact(table).pvalue * len(names) < CHANCE for table in tables)
