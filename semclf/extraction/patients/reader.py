"""Reads the patient's age and sex."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice
from typing import Any

from semclf.extraction.assertion.context import Context
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.glossary import Glossary, Sources, chart_scanner
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Scan, Scanner
from semclf.notes import Cue, Patient

GRAMMAR = Grammar("aged terse label person patient letter this title he owner mom relative clinician")
pattern = GRAMMAR.pattern
DESCRIBED = "[word comma slash number region degree course adverb harmless article open close colon dash]"
"""The classes of "very pleasant, right-handed, G2P1"."""
AGE = pattern(
    """(?P<years> number (number | and article number | number slash number)?) dash?
        ((?P<unit> aged)
         | (?P<terse> terse | mom | unit (?= word? [person letter]) | (?= slash? [letter person])))
        | label [colon copula]? (?P<labelled> number) (?P<unitafter> [unit aged])?"""
)
SEX_AFTER = pattern(
    f"[comma slash dash]? word? (?P<letter> letter) | {DESCRIBED}{{0,10}}? (?P<person> person)"
)
OF_ANOTHER = pattern("word? [relative mom] (?! of | report)")
OF_A_THING = pattern("(?! word{0,3} [person patient letter]) word")
NOT_NOW = pattern("([preposition onset span age cause to of] about? | owner | slash) $")
ANOTHER_SPEAKS = pattern("[relative mom] [^ report patient this end contrast]{0,12} $")
OPENS = pattern("(^ | [end colon article this patient dash]) $")
SEX = pattern(
    f"""label colon? (?P<labelled> [letter person])
        | (this | [patient he] copula article) {DESCRIBED}{{0,6}}? (?P<person> person)
        | (?<= colon) (?P<alone> person) [comma end] | ^ word? (?P<opening> person)"""
)
GENDERED = pattern("[he owner title]")
OTHERS = pattern("[relative mom clinician]")
TITLE, MOM, END, LETTER = GRAMMAR.kinds("title mom end letter")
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

    def read(self, context: Context, concepts: tuple[str, ...]) -> Patient:
        scan = Scan(self._scanner, context.note)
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
            and _is_own(scan, found, years)
            and "subject" not in context.with_defaults({}, section)
        ):
            age = round(years, 3), *found.span()
            if not sex and (after := SEX_AFTER.match(scan.kinds, found.end())):
                return age, _sex_at(scan, after.end() - 1) or _sex_at(scan, after.end(), "person")
            return age, (sex, *found.span()) if sex else None
    return None, None


def _age(scan: Scan, found: re.Match[str]) -> tuple[float, str]:
    """The years, and the sex if the same shorthand gives it."""
    phrases = range(*found.span("years" if found["years"] else "labelled"))
    numbers = [_number(scan, i) for i in phrases if scan.kinds[i] == GRAMMAR.letters["number"]]
    if len(numbers) == 3:  # "2 1/2"
        numbers[1:] = [numbers[1] / (numbers[2] or 1)]
    elif len(numbers) == 2 and numbers[1] >= 1 and not scan.words(phrases[0]).isalpha():
        del numbers[0]  # the number of a list item, or the end of a date
    unit = found.end() - 1 if found["unit"] or found["terse"] or found["unitafter"] else None
    meaning = "1" if unit is None else f"{1 / 12} male" if scan.kinds[unit] == MOM else scan.entry(unit).value
    size, _, sex = meaning.partition(" ")
    return sum(numbers) * float(size), sex


def _number(scan: Scan, i: int) -> float:
    return float(scan.entry(i).value or ".".join(scan.words(i)[:12].split(".")[:2]))


def _is_own(scan: Scan, found: re.Match[str], years: float) -> bool:
    kinds, (first, last) = scan.kinds, found.span()
    before = kinds[max(0, first - LOOK_BACK) : first]
    if NOT_NOW.search(before) or ANOTHER_SPEAKS.search(before) or OF_ANOTHER.match(kinds, last):
        return False
    if found["terse"] is not None:
        fever = not found["terse"] and kinds[last] == LETTER and FEVERS[0] <= years <= FEVERS[1]
        return bool(OPENS.search(before)) and not fever
    if found["labelled"]:
        return scan.entry(first).value == "age"
    return years >= 1 or " " in scan.entry(last - 1).value or not OF_A_THING.match(kinds, last)


def _sex_at(scan: Scan, i: int, kind: str = "") -> Told | None:
    sex = scan.entry(i).value
    return (sex, i, i + 1) if sex and (not kind or scan.kinds[i] == GRAMMAR.letters[kind]) else None


def _stated_sex(scan: Scan) -> Told | None:
    for found in islice(SEX.finditer(scan.kinds), MOST_TRIED):
        if sex := _sex_at(scan, found.start(found.lastgroup or 0)):
            return sex
    return None


def _sex_of_pronouns(scan: Scan) -> Told | None:
    """The sex of most pronouns and titles, leaving out those that could be of someone just mentioned."""
    kinds, votes = scan.kinds, []
    for found in islice(GENDERED.finditer(kinds), MOST_TRIED):
        i = found.start()
        if not (vote := _sex_at(scan, i)) or (kinds[i] == TITLE and not scan.words(i).istitle()):
            continue
        others = OTHERS.finditer(kinds, max(0, i - LOOK_BACK), i)
        if not any(scan.entry(other.start()).value in ("", vote[0]) for other in others):
            votes.append(vote)
    (sex, most), (_, fewer), *_ = *Counter(sex for sex, _, _ in votes).most_common(), ("", 0), ("", 0)
    return next(vote for vote in votes if vote[0] == sex) if most > 2 * fewer else None
