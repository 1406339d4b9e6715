"""Checks what a rule file says of its task, whichever language its rules are in."""

import datetime
import re
from collections.abc import Iterable, Iterator

from semclf.notes import Concept, Task
from semclf.query.diagnostics import Diagnostic, Located, RuleError, RuleText, unknown
from semclf.query.spec import Spec
from semclf.query.vocabulary import Lexicon, Lexicons, concept_fault

_JOINT = re.compile(r";|(?<!\d),|,(?!\w)")
"""What joins the items of a list, as the comma of "47,XXY" does not."""


def check_task(spec: Spec, source: RuleText, lexicons: Lexicons) -> tuple[Task, Lexicon, list[Diagnostic]]:
    """The task, its lexicon and its faults. Faults that leave nothing further to check are raised."""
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
    lexicon = lexicons(task.terms)
    return task, lexicon, list(_faults(spec, spec.default, lexicon))


def own_terms(spec: Spec) -> tuple[Concept, ...]:
    if faults := list(_phrase_faults(spec)):
        raise RuleError(faults)
    return tuple(
        Concept(
            term.name.lower(),
            _plain(_items(term.synonyms)),
            _plain(_items(term.parents)),
            term.code and str(term.code),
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


def _plain(names: Iterable[Located]) -> tuple[str, ...]:
    return tuple(map(str, names))


def _items(values: Iterable[Located]) -> list[Located]:
    return [item for value in values for item in value.items()]


def _phrase_faults(spec: Spec) -> Iterator[Diagnostic]:
    for term in spec.terms:
        if "|" in term.name:
            yield term.name.fault("A term has one name. Put the others under `synonyms`.")
        for synonym in _items(term.synonyms):
            if joint := _JOINT.search(synonym):
                message = "This would be one phrase. For several, write [one, other] or one|other."
                yield synonym.fault(message, joint.start())


def _parent_faults(spec: Spec, lexicons: Lexicons) -> Iterator[Diagnostic]:
    names = {term.name.lower() for term in spec.terms}
    for term in spec.terms:
        for parent in _items(term.parents):
            if parent not in names and (message := concept_fault(parent, lexicons(()))):
                yield parent.fault(message)


def _faults(spec: Spec, default: Located, lexicon: Lexicon) -> Iterator[Diagnostic]:
    ids = [rule.id for rule in spec.rules]
    yield from _duplicates("label", spec.labels)
    yield from _duplicates("rule id", ids)
    for label in (default, *(rule.label for rule in spec.rules), *(case.label for case in spec.examples)):
        if label not in spec.labels:
            yield label.fault(unknown("label", label, spec.labels))
    for concept in spec.concepts:
        if message := concept_fault(concept, lexicon):
            yield concept.fault(message)
    if spec.hotspot and (message := regex_fault(spec.hotspot)):
        yield spec.hotspot.fault(message)
    for example in spec.examples:
        if example.rule and example.rule not in ids:
            yield example.rule.fault(unknown("rule id", example.rule, ids))
        if example.date:
            try:
                datetime.date.fromisoformat(example.date)
            except ValueError:
                yield example.date.fault("Write the date as YYYY-MM-DD.")


def _duplicates(kind: str, names: Iterable[Located]) -> Iterator[Diagnostic]:
    seen: dict[str, Located] = {}
    for name in names:
        if (first := seen.setdefault(name.casefold(), name)) is not name:
            yield name.fault(f"Duplicate {kind} '{name}', also at {first.place()}. Rename or remove one.")
