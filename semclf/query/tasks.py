"""Checks what a rule file says of its task, whichever language its rules are in."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import Any

from semclf.markup import MENTIONS
from semclf.notes import LEVELS, Concept, Task
from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText, unknown
from semclf.query.known_names import KnownNames, Lexicons
from semclf.query.spec import RuleExample, Spec, TermEntry

_JOINT = re.compile(r";|(?<!\d),|,(?!\w)")
"""What joins the items of a list, as the comma of "47,XXY" does not."""


def check_task(spec: Spec, source: RuleText, lexicons: Lexicons) -> tuple[Task, KnownNames, list[Diagnostic]]:
    """The task, its lexicons and its faults. Faults that leave nothing further to check are raised."""
    if not spec.labels or not spec.default:
        raise source.error(0, "A task needs `labels`, and a `default` for notes that no rule decides.")
    terms = own_terms(spec)
    if faults := list(_parent_faults(spec, lexicons)):
        raise RuleError(faults)
    task = Task(
        name=source.path.stem,
        labels=_plain(spec.labels),
        default=str(spec.default),
        hotspot=spec.hotspot and str(spec.hotspot),
        concepts=_plain(spec.concepts),
        terms=terms,
    )
    names = lexicons(task.terms)
    return task, names, list(_faults(spec, spec.default, names))


def own_terms(spec: Spec) -> tuple[Concept, ...]:
    if faults := list(_phrase_faults(spec)):
        raise RuleError(faults)
    return tuple(
        Concept(
            term.name.lower(),
            _plain(_items(term.synonyms)),
            _plain(_items(term.parents)),
            term.code and str(term.code),
            kind=_kind(term),
            unit=term.unit and str(term.unit),
        )
        for term in spec.terms
    )


def regex_fault(pattern: str) -> str | None:
    if "\b" in pattern:
        return "Between double quotes YAML reads \\b as a backspace. Write \\\\b, or leave the quotes out."
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        return f"Not a regular expression: {error}. Put a backslash before a literal ( ) [ ] * + or ?."
    return None


def _kind(term: TermEntry) -> Any:
    return str(term.kind or "problem")


def _plain(names: Iterable[Located]) -> tuple[str, ...]:
    return tuple(map(str, names))


def _items(values: Iterable[Located]) -> list[Located]:
    return [item for value in values for item in value.items()]


def _phrase_faults(spec: Spec) -> Iterator[Diagnostic]:
    for term in spec.terms:
        if "|" in term.name:
            yield term.name.fault("A term has one name. Put the others under `synonyms`.")
        if term.kind and term.kind not in MENTIONS:
            yield term.kind.fault(unknown("kind", term.kind, MENTIONS))
        if term.unit and term.kind != "measurement":
            yield term.unit.fault("Only a measurement has a unit. Add `kind: measurement`.")
        for synonym in _items(term.synonyms):
            if joint := _JOINT.search(synonym):
                message = "This would be one phrase. For several, write [one, other] or one|other."
                yield synonym.fault(message, joint.start())


def _parent_faults(spec: Spec, lexicons: Lexicons) -> Iterator[Diagnostic]:
    own = {(_kind(term), term.name.lower()) for term in spec.terms}
    for term in spec.terms:
        for parent in _items(term.parents):
            kind, remedy = _kind(term), "Give this term `kind: {}`."
            if (kind, parent) not in own and (message := lexicons(()).fault(parent, [kind], remedy)):
                yield parent.fault(message)


def _faults(spec: Spec, default: Located, names: KnownNames) -> Iterator[Diagnostic]:
    ids = [rule.id for rule in spec.rules]
    yield from _duplicates("label", spec.labels)
    yield from _duplicates("rule id", ids)
    for label in (default, *(rule.label for rule in spec.rules), *(case.label for case in spec.examples)):
        if label not in spec.labels:
            yield label.fault(unknown("label", label, spec.labels))
    for concept in spec.concepts:
        if message := names.fault(concept):
            yield concept.fault(message)
    if spec.hotspot and (message := regex_fault(spec.hotspot)):
        yield spec.hotspot.fault(message)
    if spec.level and spec.level not in LEVELS:
        yield spec.level.fault(unknown("level", spec.level, LEVELS))
    if spec.time_limit and not re.fullmatch(r"(?=.*[1-9])\d{0,6}\.?\d{1,3}", spec.time_limit):
        yield spec.time_limit.fault("Write a number of seconds, such as 30.")
    for example in spec.examples:
        yield from _example_faults(example, ids)


def _example_faults(example: RuleExample, ids: list[Located]) -> Iterator[Diagnostic]:
    if bool(example.text) == bool(example.notes):
        yield example.label.fault("This example needs either `text` or `notes`.")
    if example.notes and example.date:
        yield example.date.fault("Give each of the `notes` its own date.")
    if example.rule and example.rule not in ids:
        yield example.rule.fault(unknown("rule id", example.rule, ids))
    for date in filter(None, [example.date, *(note.date for note in example.notes)]):
        try:
            datetime.date.fromisoformat(date)
        except ValueError:
            yield date.fault("Write the date as YYYY-MM-DD.")


def _duplicates(kind: str, names: Iterable[Located]) -> Iterator[Diagnostic]:
    seen: dict[str, Located] = {}
    for name in names:
        if (first := seen.setdefault(name.casefold(), name)) is not name:
            yield name.fault(f"Duplicate {kind} '{name}', also at {first.place()}. Rename or remove one.")
