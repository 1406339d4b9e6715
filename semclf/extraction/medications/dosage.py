"""Reads how a drug is taken: its dose, route, times a day, duration, and whether only as needed."""

import re
from itertools import pairwise, zip_longest
from typing import Any

from msgspec import Struct

from semclf.errors import SemclfError
from semclf.extraction.interventions.reader import cue
from semclf.extraction.interventions.states import BOUNDS, DraftMention
from semclf.extraction.medications.amounts import read_amount
from semclf.extraction.medications.grammar import COUNT, kinds, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Cue

DAYS_A_YEAR = 365.25
LONGEST_DOSAGE, LONGEST_LEAD = 40, 10
DIRECTIONS = "dose", "route", "frequency", "as_needed"
"""The fields that a new dose sets anew."""
OPENS_PART = pattern("[strength route often needed times unit]")
SPELT = "(open number close)?"
"""As in "every 6 (six) hours"."""
PART = pattern(
    f"""(?= [number year route often needed per span times article])
      ( (?P<amount> {COUNT}) (?P<dose> strength) (?P<diluted> [slash per] number? strength)?
            (slash (?P<daily> unit))?
      | (?<! span) (?P<route> route) | (?P<needed> needed)
      | ((?P<count> {COUNT}) {SPELT} [times span] | (?P<often> [often times]))
            ([per article slash]? (?P<period> unit) | (?P<each> often))? (?<= [unit often times])
      | per (?P<every> {COUNT})? {SPELT} (?P<interval> unit) | article (?P<aday> unit) (?! [of ago])
      | span (article | about | dosed){{0,3}} (?P<length> {COUNT} | article) word?
            (?P<duration> unit) (?! ago)
      | (?P<days> number) (?P<course> unit) (?= dosed) )"""
)
DETAILS = pattern(
    f"""([^ {BOUNDS} and or pronoun it comma condition] | with | from
         | [comma and or] (?= [number route often needed times per dosed form salt span either]
                             | ahead (?! problem))
        ){{1,{LONGEST_DOSAGE}}}"""
)
"""How far the words after a drug still speak of it."""
LEADING = pattern(
    f"""(({COUNT} strength | route | often | needed | number unit (?= dosed))
         ([of form dosed article close] | [comma and or slash] (?= route)){{0,3}}){{1,4}} $"""
)
"""As in "20 mg of IV Lasix" and "a 10-day course of amoxicillin"."""
SEPARATED = pattern("[comma and or to with from contrast ahead either near cause] [article of]? $")
ALIAS = pattern("[open slash] $")
"""In "Norvasc (amlodipine) 5 mg", the dose is that of both."""
DOSE_LEAD = pattern("([^ with span needed] (?<! word word word) | span article? dosed){0,14} $")
"""What may stand between a drug and its dose."""
NEW_DOSE = pattern("to $")
FROM, OFTEN = kinds("from often")


def read_dosages(scan: Scan, drafts: list[DraftMention], lo: int, hi: int) -> list["Dosage"]:
    """For each drug of a sentence, what the phrases before and after it say. Most sentences give none."""
    if not OPENS_PART.search(scan.kinds, lo, hi):
        return []
    dosages = []
    start = _lead(scan, lo, drafts[0], True)
    for draft, following in zip_longest(drafts, drafts[1:]):
        limit = _lead(scan, draft.last, following, False) if following else hi
        dosages.append(dosage := Dosage(scan))
        if start < draft.first:
            dosage.read(start, draft.first)
        if details := DETAILS.match(scan.kinds, draft.last, limit):
            dosage.read(draft.last, details.end())
        start = limit
    for i, (one, other) in enumerate(pairwise(drafts)):
        if one.name == other.name and ALIAS.match(scan.kinds, one.last, other.first):
            dosages[i].borrow(dosages[i + 1])
    return dosages


def _lead(scan: Scan, after: int, draft: DraftMention, is_first: bool) -> int:
    """Where the directions before a drug begin. Those that directly follow another drug are the other's."""
    lead = LEADING.search(scan.kinds, max(after, draft.first - LONGEST_LEAD), draft.first)
    if lead and (is_first or SEPARATED.search(scan.kinds, after, lead.start())):
        return lead.start()
    return draft.first


class Dosage(Struct, gc=False):
    """Fields of one Medication, and their cues."""

    scan: Scan
    fields: dict[str, Any] = {}
    cues: list[Cue] = []

    def read(self, first: int, last: int) -> None:
        """The first of each part counts, except that the dose to which one changes replaces the old."""
        scan = self.scan
        for part in PART.finditer(scan.kinds, first, last):
            if part["dose"]:
                self._dose(part, first)
            elif part["route"]:
                self._set(part, "route", scan.entry(part.start()).value)
            elif part["needed"]:
                self._set(part, "as_needed", True)
            elif part["duration"] or part["course"]:
                count = self._count(part, "length" if part["duration"] else "days")
                self._set(part, "duration", round((count or 1) * self._days(part.end() - 1), 2))
            elif frequency := self._frequency(part):
                self._set(part, "frequency", round(frequency, 4))

    def borrow(self, other: "Dosage") -> None:
        self.cues += [taken for taken in other.cues if taken.field not in self.fields]
        self.fields = other.fields | self.fields

    def _dose(self, part: re.Match[str], first: int) -> None:
        scan = self.scan
        if "dose" in self.fields and NEW_DOSE.search(scan.kinds, part.start() - 1, part.start()):
            for field in DIRECTIONS:
                self.fields.pop(field, None)
            self.cues = [old for old in self.cues if old.field not in DIRECTIONS]
        elif part["diluted"] or not DOSE_LEAD.match(scan.kinds, first, part.start()):
            return  # 250 mg/5 mL is the strength of a liquid, not an amount that is taken
        if "dose" not in self.fields and (amount := self._count(part, "amount")):
            self._set(part, "dose", amount)
            self.fields["unit"] = scan.entry(part.start("dose")).value
        if part["daily"] and self._days(part.start("daily")) >= 1:
            self._set(part, "frequency", round(1 / self._days(part.start("daily")), 4))

    def _frequency(self, part: re.Match[str]) -> float | None:
        scan = self.scan
        if part["interval"] or part["aday"]:
            every = (part["every"] and self._count(part, "every")) or 1
            return 1 / (every * self._days(part.end() - 1))
        times = self._count(part, "count") if part["count"] else _size(scan.entry(part.start()).value)
        if part["period"]:
            return times and times / self._days(part.start("period"))
        if part["each"]:
            each = _size(scan.entry(part.start("each")).value)
            return times if part["often"] == OFTEN else times and times * each
        return times if part["often"] == OFTEN else None  # "once" alone is a single dose

    def _days(self, unit: int) -> float:
        return float(self.scan.entry(unit).value) * DAYS_A_YEAR

    def _count(self, part: re.Match[str], group: str) -> float | None:
        first, last = part.span(group)
        return read_amount(self.scan, first, last, changes=self.scan.kinds[first - 1] == FROM)

    def _set(self, part: re.Match[str], field: str, value: object) -> None:
        if field not in self.fields:
            start, end = self.scan.starts[part.start()], self.scan.ends[part.end() - 1]
            self.fields[field] = value
            self.cues.append(cue(self.scan.text, field, start, end))


def _size(value: str) -> float:
    """A number, or a fraction such as 1/7."""
    top, _, bottom = value.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        raise SemclfError(
            f"A word list gives '{value}' as times a day. Use a number, such as 2 or 1/7."
        ) from None
