"""Cues: the phrases that set a finding's certainty, status and subject."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.lexicon.tags import parse_tags
from semclf.extraction.tables import items, rows, shipped
from semclf.files import FileCopy
from semclf.notes import FIELDS

SCOPES = {row[0]: row[1] for row in shipped("assertion/scopes", "scope", "reaches")}
"""How far a cue of each scope reaches."""
HEDGES = "moderate", "low"
Values = tuple[tuple[str, str], ...]
FIELD_OF = {value: field for field, values in FIELDS.items() for value in values} | {"stopped": "change"}


class CueRule(Struct, frozen=True, array_like=True):
    values: Values
    """Pairs of a field and its value."""
    scope: str
    only: str = ""
    """The concept to whose kinds the cue is confined."""
    tags: frozenset[str] = frozenset()
    """The exceptions to its scope."""

    @property
    def field(self) -> str:
        return self.values[0][0]

    @property
    def value(self) -> str:
        """The first value, which decides how the cue competes with others."""
        return self.values[0][1]


NEGSPACY = {
    "preceding_negations": CueRule((("certainty", "no"),), "list"),
    "following_negations": CueRule((("certainty", "no"),), "back"),
    "termination": CueRule((), "stop"),
    "pseudo_negations": CueRule((), "none"),
}


def parse_values(cell: str, place: str) -> Values:
    """`no history` sets certainty and status: no value belongs to two fields."""
    values = cell.lower().replace("|", " ").split()
    for value in values:
        if value not in FIELD_OF:
            advice = did_you_mean(value, FIELD_OF) or f" Use: {', '.join(FIELD_OF)}."
            raise SemclfError(f"{place}: '{value}' is no certainty, status or subject.{advice}")
    return tuple((FIELD_OF[value], value) for value in values)


def read_cues(source: FileCopy) -> Iterator[tuple[str, CueRule]]:
    if source.suffix == ".json":
        for group, phrases in read_termset(source).items():
            yield from ((phrase.lower(), NEGSPACY[group]) for phrase in phrases)
        return
    for place, (listed, sets, scope, only, tags) in rows(source, "cue", "sets", "scope", "only", "tags"):
        scope = scope.lower() or "list"
        if scope not in SCOPES:
            raise SemclfError(f"{place}: '{scope}' is no scope. Use: {', '.join(SCOPES)}.")
        if not sets and scope not in ("stop", "none"):
            raise SemclfError(f"{place}: the cue sets nothing. Fill in 'sets', or give it the scope 'none'.")
        rule = CueRule(parse_values(sets, place), scope, only.lower(), parse_tags(tags, place))
        yield from ((phrase.lower(), rule) for phrase in items(listed))


def read_termset(source: FileCopy) -> dict[str, list[str]]:
    """A negspacy termset, saved as JSON."""
    try:
        termset = msgspec.json.decode(source.text(), type=dict[str, list[str]])
    except msgspec.DecodeError as error:
        raise SemclfError(f"{source.name} is not a negspacy termset: {error}.") from None
    for group in termset.keys() - NEGSPACY:
        raise SemclfError(f"{source.name}: a termset has no '{group}'.{did_you_mean(group, NEGSPACY)}")
    return termset
