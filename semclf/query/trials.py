"""Runs the examples of rule files."""

import datetime
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from semclf.columns import find_column
from semclf.errors import RecordError
from semclf.notes import Decision, Note
from semclf.query.rulefile import RuleFile
from semclf.query.spec import DatedNote, RuleEntry, RuleExample


class ExampleRun(Struct, frozen=True):
    file: RuleFile
    example: RuleExample
    notes: list[Note]
    """With every mention, so that a reader can tell a fault of extraction from a fault of the rule."""
    decision: Decision | None
    error: str | None = None

    @property
    def passed(self) -> bool:
        if self.decision is None:
            return False
        return self.decision.label == self.example.label and self.example.rule in (None, self.decision.rule)


class Trial(Struct, frozen=True):
    outcomes: list[ExampleRun]
    unreached: list[RuleEntry]
    """The rules that decide no example. A shared rule needs only one, in any of the files."""
    untested: list[RuleFile]

    @property
    def failures(self) -> list[ExampleRun]:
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
            id = f"example {n}"
            notes = [extract(name, note) for note in _notes(id, example, file.columns)]
            try:
                if example.notes:
                    decision = file.decide_patient(id, notes, explain=True)
                else:
                    decision = file.decide(notes[0], explain=True)
            except RecordError as error:
                outcomes.append(ExampleRun(file, example, notes, None, str(error)))
            else:
                outcomes.append(ExampleRun(file, example, notes, decision))
                for rule in places.keys() & {decision.rule}:
                    rules.pop(places[rule], None)
    return Trial(outcomes, list(rules.values()), [file for file in files.values() if not file.spec.examples])


def _notes(id: str, example: RuleExample, required: tuple[str, ...]) -> list[Note]:
    """Oldest first. The example's own columns go to each note, and one that is not given is blank."""
    notes = []
    written: Sequence[DatedNote | RuleExample] = example.notes or [example]
    for n, given in enumerate(written, 1):
        columns = {str(name): str(value) for name, value in (example.columns | given.columns).items()}
        columns |= {name: "" for name in required if find_column(list(columns), name) is None}
        date = datetime.date.fromisoformat(given.date) if given.date else None
        notes.append(Note(f"note {n}" if example.notes else id, str(given.text), date, columns))
    return sorted(notes, key=lambda note: note.date or datetime.date.min)
