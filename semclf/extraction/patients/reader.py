"""Reads the patient's age and sex."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from semclf.extraction.assertion.context import Context
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.batches import NoteBatch
from semclf.extraction.scan.glossary import Glossary, Sources, chart_scanner
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Scan, Scanner
from semclf.notes import Cue, Patient

GRAMMAR = Grammar("aged terse label person patient letter this title he owner mom relative clinician")
pattern = GRAMMAR.pattern
DESCRIBED = "[word comma slash number region degree course adverb harmless article open close colon dash]"
"""The classes of "very pleasant, right-handed, G2P1"."""
TELLING = pattern("[aged terse label person letter he owner title mom] (?<! [^ number dash] mom)")
"""A note without one of these gives neither an age nor a sex."""
AGE = pattern(
    """(?= [number label]) ((?P<whole> number unit [comma and]?)?
       (?P<count> number (number | and article number | number slash number)?) dash?
       ((?P<unit> aged) | (?P<terse> terse | mom | unit (?= word? [person letter]) | (?= slash?
        [letter person])))
       | (?P<label> label) [colon copula]? (?P<labelled> number) [unit aged]?)"""
)
SEX_AFTER = pattern(
    f"[comma slash dash]? word? letter | {DESCRIBED}{{0,10}}? (person | [relative mom] (?= of))"
)
OF_ANOTHER = pattern("word? [relative mom] (?! of | report)")
OF_A_THING = pattern("(?! word{0,3} [person patient letter]) word")
NOT_NOW = pattern("([preposition onset span age cause to of] about? | owner | number slash) $")
ANOTHER_SPEAKS = pattern("[relative mom] [^ report patient this end contrast]{0,12} $")
OPENS = pattern("(^ | [end colon article this patient dash]) $")
SEX = pattern(
    f"""label colon? (?P<labelled> [letter person])
        | (this | [patient he] copula article) {DESCRIBED}{{0,6}}? (?P<person> person)
        | (?<= colon) (?P<alone> person) [comma end] | ^ word? (?P<opening> person)"""
)
SEXED = pattern("[letter person]")
GENDERED = pattern("[he owner title]")
OTHERS = pattern("[relative mom clinician]")
TITLE, MOM, NUMBER, LETTER = GRAMMAR.kinds("title mom number letter")
UNITS = GRAMMAR.kinds("unit aged terse")
BOY_OF_MONTHS = f"{1 / 12} male"
OLDEST, FEVERS, MOST_TRIED, LOOK_BACK = 120, (95, 108), 16, 14
Told = tuple[Any, int, int]
"""A value, and the phrases from which it is known."""


class PatientReader:
    lexicon = Lexicon(())

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def _scanner(self) -> Scanner:
        return chart_scanner(self._sources, "patient", GRAMMAR, lambda: Glossary(self.lexicon, {}))

    def read(self, batch: NoteBatch, contexts: Sequence[Context], concepts: tuple[str, ...]) -> list[Patient]:
        patients = [Patient()] * len(contexts)
        for i, scan in self._scanner.scan_holding(TELLING, batch).items():
            patients[i] = self._in_note(scan, contexts[i])
        return patients

    def _in_note(self, scan: Scan, context: Context) -> Patient:
        age, sex = _introduction(scan, context)
        sex = sex or _stated_sex(scan) or _sex_of_pronouns(scan)
        cues = [
            Cue(field, scan.starts[told[1]], scan.ends[told[2] - 1], scan.words(told[1], told[2]))
            for field, told in (("age", age), ("sex", sex))
            if told
        ]
        return Patient(age and age[0], sex and sex[0], tuple(cues))


def _introduction(scan: Scan, context: Context) -> tuple[Told | None, Told | None]:
    """The first age that is the patient's own, now, and the sex that is given with it."""
    for found in islice(AGE.finditer(scan.kinds), MOST_TRIED):
        years, sex = _age(scan, found)
        section = context.section(scan.starts[found.start()])
        if (
            years <= OLDEST
            and _is_own(scan, found, years, sex)
            and "subject" not in context.with_defaults({}, section)
        ):
            age = round(years, 3), *found.span()
            if not sex and (after := SEX_AFTER.match(scan.kinds, found.end())):
                return age, _sex_at(scan, after.end() - 1) or _sex_at(scan, after.end(), "person")
            return age, (sex, *found.span()) if sex else None
    return None, None


def _age(scan: Scan, found: re.Match[str]) -> tuple[float, str]:
    """The years, and the sex if the same shorthand gives it."""
    phrases = range(*found.span("count" if found["count"] else "labelled"))
    numbers = [_number(scan, i) for i in phrases if scan.kinds[i] == NUMBER]
    if len(numbers) == 3:  # "2 1/2"
        numbers[1:] = [numbers[1] / (numbers[2] or 1)]
    elif len(numbers) == 2 and numbers[1] >= 1 and not scan.words(phrases[0]).isalpha():
        del numbers[0]  # the number of a list item, or the end of a date
    size, _, sex = _unit(scan, found.end() - 1).partition(" ")
    years = sum(numbers) * float(size)
    if found["whole"] and _unit(scan, found.start() + 1) == "1" != size:  # "3 years 3 months old"
        years += _number(scan, found.start())
    return years, sex


def _unit(scan: Scan, i: int) -> str:
    """The years in the unit at this phrase, and any sex."""
    return BOY_OF_MONTHS if scan.kinds[i] == MOM else scan.entry(i).value if scan.kinds[i] in UNITS else "1"


def _number(scan: Scan, i: int) -> float:
    return float(scan.entry(i).value or ".".join(scan.words(i)[:12].split(".")[:2]))


def _is_own(scan: Scan, found: re.Match[str], years: float, sex: str) -> bool:
    """Whether it is the age that the patient is now."""
    kinds, (first, last) = scan.kinds, found.span()
    before = kinds[max(0, first - LOOK_BACK) : first]
    if NOT_NOW.search(before):
        return False
    if sex and (found["unit"] or scan.starts[last - 1] == scan.ends[last - 2] or not first):
        return True  # shorthand such as "13YOF" is only used of patients
    if ANOTHER_SPEAKS.search(before) or OF_ANOTHER.match(kinds, last):
        return False
    if found["terse"] is not None:
        fever = not found["terse"] and kinds[last] == LETTER and FEVERS[0] <= years <= FEVERS[1]
        return bool(OPENS.search(before)) and not fever
    if found["labelled"]:
        return scan.entry(found.start("label")).value == "age"
    return years >= 1 or not OF_A_THING.match(kinds, last)


def _sex_at(scan: Scan, i: int, kind: str = "") -> Told | None:
    sex = scan.entry(i).value
    return (sex, i, i + 1) if sex and (not kind or scan.kinds[i] == GRAMMAR.letters[kind]) else None


def _could_be_another(scan: Scan, told: Told) -> bool:
    """Whether someone who may be of that sex has just been mentioned."""
    sex, i, _ = told
    other = OTHERS.search(scan.kinds, max(0, i - LOOK_BACK), i)
    while other and scan.entry(other.start()).value not in ("", sex):
        other = OTHERS.search(scan.kinds, other.end(), i)
    return bool(other)


def _stated_sex(scan: Scan) -> Told | None:
    for found in islice(SEX.finditer(scan.kinds), MOST_TRIED) if SEXED.search(scan.kinds) else ():
        sex = _sex_at(scan, found.start(found.lastgroup or 0))
        if sex and (found["labelled"] or not _could_be_another(scan, sex)):
            return sex
    return None


def _sex_of_pronouns(scan: Scan) -> Told | None:
    """The sex of most pronouns and titles, leaving out those that could be of someone just mentioned."""
    kinds = scan.kinds
    votes: dict[str, list[Told]] = {}
    for found in islice(GENDERED.finditer(kinds), MOST_TRIED):
        i = found.start()
        vote = _sex_at(scan, i)
        if vote and (scan.words(i).istitle() if kinds[i] == TITLE else not _could_be_another(scan, vote)):
            votes.setdefault(vote[0], []).append(vote)
    most = max(votes.values(), key=len, default=[])
    others = sum(map(len, votes.values())) - len(most)
    return most[0] if len(most) > 2 * others else None
