"""A paragraph that says how a report's figures were obtained, for the methods section of a paper."""

from collections.abc import Iterator
from importlib.metadata import version

from semclf.evaluation.scorecard import Scorecard


def methods(card: Scorecard) -> str:
    return " ".join(_sentences(card))


def _sentences(card: Scorecard) -> Iterator[str]:
    units, systems = f"{card.unit}s", card.systems
    names = "; ".join(result.name for result in systems)
    counted = f"{len(systems)} systems" if systems[1:] else "one system"
    yield f"We used semclf {version('semclf')} to evaluate {counted} ({names}) against reference labels."
    yield f"Design: {card.design[0].lower()}{card.design[1:].replace(' (see --patient-column)', '')}."
    if card.strata:
        yield (
            f"The {len(card.ids):,} reviewed {units} were a random sample of {card.corpus:,}, in "
            f"{card.strata} strat{'a' if card.strata > 1 else 'um'}. Each was weighted by the inverse of its "
            "probability of being reviewed, so that all figures, and the prevalence, are estimates for the "
            "whole corpus."
        )
    if card.agreement:
        disagreements, unresolved = len(card.agreement.disagreements), card.agreement.unresolved
        yield f"The reviewers {'; '.join(map(str, card.agreement.pairs))}."
        if disagreements:
            yield f"Disagreements settled: {disagreements - unresolved:,}; left out: {unresolved:,}."
    for result in systems:
        if result.operating_point:
            yield f"One system ({result.name}) was trained to an operating point. {result.operating_point}"
    if card.positive:
        yield (
            "We report sensitivity, specificity and the positive and negative predictive values (PPV, NPV), "
            f"with '{card.positive}' as the positive class."
        )
    else:
        yield "We report precision, recall and F1 for each class, with their macro and weighted means."
    if card.by:
        yield f"Figures are also given for each value of '{card.by}'."
    within, in_each = (" within strata", " in each stratum") if card.strata else ("", "")
    yield (
        f"The 95% intervals come from a Bayesian bootstrap of patients{within}, in which one further "
        f"observation{in_each} counts against the lower bound and for the upper bound. For a simple "
        "proportion this gives the Clopper-Pearson interval. Each bound was widened by one Monte Carlo "
        "standard error."
    )
    if systems[1:]:
        yield (
            "Systems were compared on the same data by paired randomisation tests of F1 and, where both gave "
            "scores, a normal test of the bootstrapped difference in AUC. P values were Bonferroni corrected "
            "for every pair of systems and every figure tested, and a difference was accepted if p < 0.05 "
            "and its interval excluded zero."
        )
