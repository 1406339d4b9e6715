"""What an assessment is given: the truth, and each system's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semclf.evaluation.agreement import Agreement
from semclf.evaluation.scorecard import System
from semclf.evaluation.weighting import Weighting
from semclf.learning.boosting import Rule
from semclf.learning.thresholds import Threshold
from semclf.notes import Decision, Note


class SystemRun(NamedTuple):
    system: System
    decisions: Sequence[Sequence[Decision]]
    """For each repeat, one for each scored note."""
    rules: Sequence[Rule] = ()
    threshold: Threshold | None = None
    may_have_drawn: bool = False
    """Whether the sample's strata could be this system's own answers."""


@dataclass
class Reference:
    """What the systems are scored against. At patient level, a note stands for a patient's record."""

    notes: Sequence[Note]
    truth: list[str]
    weighting: Weighting
    labels: list[str]
    """Every label and answer, in the order of the report."""
    positive: str | None = None
    unit: str = "note"
    sampled: bool = False
    by: str | None = None
    subgroups: Sequence[str] = ()
    """Each note's value in the column `by`."""
    agreement: Agreement | None = None
