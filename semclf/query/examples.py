"""Runs the examples of rule files."""

import datetime
from collections.abc import Callable, Mapping

from msgspec import Struct

from semclf.errors import RecordError
from semclf.notes import Decision, Note
from semclf.query.rulefile import RuleFile
from semclf.query.spec import Example, Rule


class Outcome(Struct, frozen=True):
    file: RuleFile
    example: Example
    note: Note
    """With every finding, so that a reader can tell a fault of extraction from a fault of the rule."""
    decision: Decision | None
    error: str | None = None

    @property
    def passed(self) -> bool:
        if self.decision is None:
            return False
        return self.decision.label == self.example.label and self.example.rule in (None, self.decision.rule)


class Trial(Struct, frozen=True):
    outcomes: list[Outcome]
    unreached: list[Rule]
    """The rules that decide no example. A shared rule needs only one, in any of the files."""
    untested: list[RuleFile]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.passed]

    @property
    def passed(self) -> bool:
        return bool(self.outcomes) and not self.failures


def run_examples(files: Mapping[str, RuleFile], extract: Callable[[str, Note], Note]) -> Trial:
    """`extract` is given a file's name and a note."""
    outcomes = []
    rules = {rule.id.place(): rule for file in files.values() for rule in file.spec.rules}
    for name, file in files.items():
        places = {rule.id: rule.id.place() for rule in file.spec.rules}
        for n, example in enumerate(file.spec.examples, 1):
            date = datetime.date.fromisoformat(example.date) if example.date else None
            note = extract(name, Note(f"example {n}", str(example.text), date))
            try:
                decision = file.decide(note, explain=True)
            except RecordError as error:
                outcomes.append(Outcome(file, example, note, None, str(error)))
            else:
                outcomes.append(Outcome(file, example, note, decision))
                for id in places.keys() & {decision.rule}:
                    rules.pop(places[id], None)
    return Trial(outcomes, list(rules.values()), [file for file in files.values() if not file.spec.examples])
