"""How a file's rules fare on a corpus, and what a change to the file does."""

from collections import Counter

from msgspec import Struct, field
from msgspec.structs import replace

from semclf.notes import Decision
from semclf.query.rulefile import RuleFile

DEFAULT = "(default)"


class Difference(Struct, frozen=True):
    """A decision, and the label that it differs from: the true one, or the earlier file's."""

    decision: Decision
    other: str


class RuleCoverage(Struct):
    id: str
    label: str
    matched: int = 0
    """Notes in which it selects something, whether or not an earlier rule does."""
    fired: int = 0
    """Notes that it decides."""
    judged: int = 0
    """Those of them that have a true label."""
    precision: float | None = None
    mistakes: list[Difference] = field(default_factory=list)
    preceded_by: Counter[str] = field(default_factory=Counter)
    """The rules that decide the other notes that it matches."""

    @property
    def shadowed(self) -> bool:
        return self.matched > 0 and self.fired == 0


class Coverage(Struct):
    task: str
    rules: dict[str, RuleCoverage]
    notes: int = 0
    moved: list[Difference] | None = None
    """None where there is no earlier file to compare with."""

    @classmethod
    def of(cls, file: RuleFile, compared: bool) -> "Coverage":
        rules = {str(rule.id): RuleCoverage(str(rule.id), str(rule.label)) for rule in file.spec.rules}
        rules[DEFAULT] = RuleCoverage(DEFAULT, file.task.default)
        return cls(file.task.name, rules, moved=[] if compared else None)

    def count(self, decision: Decision, truth: str | None, before: str | None) -> RuleCoverage:
        """Takes a decision whose trace has every rule, and gives the rule that decided."""
        matched = {step.rule for step in decision.trace or () if step.evidence}
        decision = replace(decision, trace=None)
        self.notes += 1
        winner = self.rules[decision.rule or DEFAULT]
        winner.fired += 1
        for id in matched | {winner.id}:
            self.rules[id].matched += 1
            if id != winner.id:
                self.rules[id].preceded_by[winner.id] += 1
        if truth is not None:
            winner.judged += 1
            if truth != decision.label:
                winner.mistakes.append(Difference(decision, truth))
            winner.precision = 1 - len(winner.mistakes) / winner.judged
        if self.moved is not None and before is not None and before != decision.label:
            self.moved.append(Difference(decision, before))
        return winner
