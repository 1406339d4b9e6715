"""Cues: the phrases that set a finding's certainty, status and subject."""

import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.lexicon.tags import parse_tags
from semclf.extraction.tables import items, rows, shipped
from semclf.files import FileCopy
from semclf.notes import FIELDS

SCOPES = {row[0]: row[1] for row in shipped("assertion/scopes", "scope", "reaches")}
"""How far a cue of each scope reaches."""
COLUMNS = "cue", "sets", "scope", "only", "tags", "pattern", "replaces", "section"
HEDGES = "moderate", "low"
Values = tuple[tuple[str, str], ...]
FIELD_OF = {value: field for field, values in FIELDS.items() for value in values}
FIELD_OF |= {"stopped": "change", "recurrent": "change", "no-finding": "sense"}
UNSAID_VALUE = "unsaid"
"""What a field holds before any cue has spoken."""


class CueRule(Struct, frozen=True, array_like=True):
    values: Values
    """Pairs of a field and its value."""
    scope: str
    only: str = ""
    """The concept to whose kinds the cue is confined."""
    tags: frozenset[str] = frozenset()
    """The exceptions to its scope."""
    name: str = ""
    """That of its construction, if it belongs to one."""

    @property
    def field(self) -> str:
        return self.values[0][0]

    @property
    def value(self) -> str:
        """The first value, which decides how the cue competes with others."""
        return self.values[0][1]


class Construction(Struct, frozen=True, array_like=True):
    """A cue that is a pattern of words."""

    rule: CueRule
    pattern: str
    replaces: frozenset[str]
    """The values that it may replace."""
    section: str
    """The one to which it is confined, if any."""
    place: str
    """The file and line of a user's, for messages."""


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
    for place, (listed, sets, scope, only, tags, pattern, *_) in rows(source, *COLUMNS):
        if pattern:
            continue
        scope = scope.lower() or "list"
        if scope not in SCOPES or scope == "pattern":
            raise SemclfError(f"{place}: '{scope}' is no scope. Use: {', '.join(SCOPES)}.")
        if not sets and scope not in ("stop", "none"):
            raise SemclfError(f"{place}: the cue sets nothing. Fill in 'sets', or give it the scope 'none'.")
        rule = CueRule(parse_values(sets, place), scope, only.lower(), parse_tags(tags, place))
        yield from ((phrase.lower(), rule) for phrase in items(listed))


def read_constructions(ours: FileCopy, others: Iterable[FileCopy]) -> list[Construction]:
    """A row replaces one of the same name, and the scope `none` takes it away. New ones come first."""
    known: dict[str, Construction] = {}
    for file in ours, *others:
        added: dict[str, Construction] = {}
        for place, cells in rows(file, *COLUMNS) if file.suffix != ".json" else ():
            name, sets, scope, only, tags, pattern, replaces, section = cells
            if scope.lower() == "none":
                known.pop(name, None)
            elif pattern:
                if not (sets and "<" in pattern and re.search(r"(?<![?<])![\[=:A-Za-z]", pattern)):
                    raise SemclfError(f"{place}: a pattern needs 'sets', an anchor '!' and a target '< >'.")
                rule = CueRule(
                    parse_values(sets, place), "pattern", only.lower(), parse_tags(tags, place), name
                )
                held = replaces.lower().split() or [UNSAID_VALUE]
                parse_values(" ".join(value for value in held if value != UNSAID_VALUE), place)
                construction = Construction(
                    rule, pattern, frozenset(held), section.lower(), place * (file is not ours)
                )
                (known if name in known else added)[name] = construction
        known = added | known
    return list(known.values())


def read_termset(source: FileCopy) -> dict[str, list[str]]:
    """A negspacy termset, saved as JSON."""
    try:
        termset = msgspec.json.decode(source.text(), type=dict[str, list[str]])
    except msgspec.DecodeError as error:
        raise SemclfError(f"{source.name} is not a negspacy termset: {error}.") from None
    for group in termset.keys() - NEGSPACY:
        raise SemclfError(f"{source.name}: a termset has no '{group}'.{did_you_mean(group, NEGSPACY)}")
    return termset
