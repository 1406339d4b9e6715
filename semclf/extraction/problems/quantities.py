"""Reads dates, ages, durations and amounts as numbers that a rule can compare. Today's date plays no part."""

import datetime
import re
from collections.abc import Iterator

from semclf.extraction.lexicon.coding import SYMPTOMS
from semclf.extraction.lexicon.concepts import PERIODS
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.knowledge import HABIT
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Modifier

COUNT = "(number ((to | or | dash | slash | and article?)? number){0,4} (of? article)? | article number?)"
AMOUNT = f"""(?P<count> {COUNT}) about? [word problem]?? (?P<dose> rate | dose) (?P<half> and article number)?
    ((of word? [problem dose word])? ([per article slash] (?P<period> unit) | (?P<often> frequency)))?"""
DATE = """(number ordinal? of?)? month ((number ordinal? comma? | of)? year | number (?!unit))
    | (?<=[preposition onset about]) month
    | number slash number slash [year number] | number slash year | number number year
    | year (number number)? (?! [unit dose slash]) | (?<!number) tick number (?! [unit dose])"""
AGE = "age about{0,2} (?P<years> number) (?P<ageunit> unit)? | (?<=article) about? decade"
AT_NUMBER = "preposition number (?= [comma and close contrast cause end] | $)"
BARE_AGE = f"(?<=[problem participle place close onset]) {AT_NUMBER}"
TIME = f"""(?P<lead> [span preposition onset])? about{{0,3}} (?P<times> {COUNT})? about? (?P<unit> unit)
    (?P<ago> ago | onset (?=[pronoun article]))?"""
OPENING = "[number article month year tick age about decade span preposition onset unit lately]"
"""Every class with which a quantity can begin. Looking for one first spares the rest at most phrases."""
QUANTITY = pattern(
    f"""(?={OPENING})
        ((?P<amount> {AMOUNT}) | (?P<date> {DATE}) | (?P<age> {AGE}) | (?P<bareage> {BARE_AGE})
         | (?P<time> {TIME}) | (?P<lately> lately))"""
)
TRIGGER = pattern(f"[unit year month dose rate age decade lately tick] | slash number slash | {AT_NUMBER}")
DATED = pattern("year | month | slash number slash")
CLAUSE = pattern("[^ end contrast measure]* $")
CHRONIC = "chronic illness"
NUMBER, MONTH, YEAR = kinds("number month year")
LATEST_HOUR, OLDEST = 12, 99
SOME = 3.0
"""How many "years ago" is taken to be."""
LESS = 0.9
"""How many years "less than a year ago" is."""
MONTH_GONE_BY = 0.5
"""How many years ago "last March" is, in a note without a date."""
LAST_YEAR_OF_2000S = 39
"""In a note without a date, a later year in two digits is one of the 1900s."""


def quantities(scan: Scan, lo: int, hi: int) -> Iterator[tuple[int, int, list[Modifier]]]:
    """Each quantity of a sentence, with the range of its phrases."""
    for found in QUANTITY.finditer(scan.kinds, lo, hi):
        first, last = found.span()
        start, end = scan.starts[first], scan.ends[last - 1]
        values = list(READERS[found.lastgroup or ""](scan, found))
        if values:
            modifiers = [
                Modifier(name, value or scan.text[start:end], start, end, number and round(number, 4), unit)
                for name, value, number, unit in values
            ]
            yield first, last, modifiers


def dates_in(scan: Scan, lo: int, hi: int) -> dict[int, tuple[str, int, int]]:
    """Those quantities that are dates, by their first phrase, each with its offsets."""
    if not DATED.search(scan.kinds, lo, hi):
        return {}
    return {
        found.start(): (value, scan.starts[found.start()], scan.ends[found.end() - 1])
        for found in QUANTITY.finditer(scan.kinds, lo, hi)
        if found.lastgroup == "date"
        for name, value, _, _ in _date(scan, found)
        if name == "date"
    }


Quantities = Iterator[tuple[str, str, float | None, str | None]]
"""The name, value, number and unit of each modifier."""


def _count(scan: Scan, first: int, last: int) -> float:
    """`1-1/2` and `one and a half` are 1.5, `twenty five` is 25, and a range is its middle."""
    numbers: list[float] = []
    for i in range(first, last):
        if scan.kinds[i] == NUMBER:
            number = float(scan.entry(i).value or ".".join(scan.words(i)[:12].split(".")[:2]))
            if scan.kinds[i - 1] == KINDS["slash"] and numbers and number:
                number = numbers.pop() / number
            elif number < 1 and scan.entry(i).value and numbers and scan.entry(i - 1).value == "1":
                numbers.pop()  # "one half"
            numbers.append(number)
    if len(numbers) < 2:
        return numbers[0] if numbers else 1.0
    adds = numbers[-1] < min(1, numbers[0]) or (numbers[0] > numbers[-1] and scan.entry(first).value)
    return sum(numbers) if adds else (numbers[0] + numbers[-1]) / 2


def _amount(scan: Scan, found: re.Match[str]) -> Quantities:
    size, _, unit = scan.entry(found.start("dose")).value.partition(" ")
    if unit:
        amount = (_count(scan, *found.span("count")) + 0.5 * bool(found["half"])) * float(size)
        period, a_year = PERIODS.get(unit, ("", 0))
        if period and found["period"]:
            amount, unit = (
                amount / float(scan.entry(found.start("period")).value) / a_year,
                f"{unit}/{period}",
            )
        elif period and found["often"] and (often := OFTEN.keys() & scan.entry(found.start("often")).tags):
            amount, unit = amount * OFTEN[min(often)] / a_year, f"{unit}/{period}"
        yield "amount", "", float(f"{amount:.3g}"), unit


def _date(scan: Scan, found: re.Match[str]) -> Quantities:
    parts = [(scan.kinds[i], scan.entry(i).value or scan.words(i)) for i in range(*found.span())]
    month = next((int(value) for kind, value in parts if kind == MONTH), None)
    year = next((int(value) for kind, value in parts if kind == YEAR), None)
    numbers = [int(value) for kind, value in parts if kind == NUMBER and value.isdigit() and len(value) < 3]
    if len(parts) == 1 and found.start() and scan.has(found.start() - 1, "clock"):
        return  # a time of day
    latest = scan.date.year if scan.date else 2000 + LAST_YEAR_OF_2000S
    if year is None and numbers and (month is None or len(numbers) > 1 or numbers[0] > 31):
        year = latest - (latest - numbers.pop()) % 100
    if month is None and numbers:
        usual = scan.day_first and parts[0][0] != YEAR and numbers[-1] <= 12
        month = numbers.pop(1 if len(numbers) > 1 and (usual or numbers[0] > 12) else 0)
    if year is None:
        if not scan.date or not month:
            if month and scan.has(found.start() - 1, "gone-by"):
                yield "ago", "", MONTH_GONE_BY, "years"
            return
        year = scan.date.year - (month > scan.date.month)
    try:
        # An unknown part is taken at its middle.
        date = datetime.date(year, month or 7, numbers[0] if numbers else 15 if month else 1)
    except ValueError:
        return
    yield "date", date.isoformat()[: 10 if numbers else 7 if month else 4], year, None
    if scan.date and (year, month or 1) <= (scan.date.year, scan.date.month):
        yield "ago", "", max(0, (scan.date - date).days / 365.25), "years"


def _age(scan: Scan, found: re.Match[str]) -> Quantities:
    if not found["years"]:
        yield "age", "", float(scan.entry(found.end() - 1).value), "years"
    else:
        unit = float(scan.entry(found.start("ageunit")).value) if found["ageunit"] else 1
        yield "age", "", _count(scan, *found.span("years")) * unit, "years"


def _bare_age(scan: Scan, found: re.Match[str]) -> Quantities:
    """As in "MI at 52". It is none if it could be an hour, or a reading: "bradycardia at 48"."""
    at, written = found.start(), scan.words(found.end() - 1)
    if not (scan.has(at, "clock") and written.isdecimal() and 0 < int(written[:3]) <= OLDEST):
        return
    clause = CLAUSE.search(scan.kinds, max(0, at - 8), at)
    entries = [scan.entry(i) for i in range(clause.start() if clause else at, at)]
    problem = next((scan.scanner.problems[e.problem] for e in reversed(entries) if e.problem), None)
    if not problem or ((problem.code or SYMPTOMS).startswith(SYMPTOMS) and not problem.is_a(HABIT)):
        return
    if int(written) > LATEST_HOUR or problem.is_a(CHRONIC) or problem.is_a(HABIT):
        yield "age", "", float(written), "years"


def _time(scan: Scan, found: re.Match[str]) -> Quantities:
    unit = found.start("unit")
    if found["times"] or ((found["ago"] or found["lead"]) and scan.has(unit, "plural")):
        years = (_count(scan, *found.span("times")) if found["times"] else SOME) * float(
            scan.entry(unit).value
        )
        counted = NUMBER in (found["times"] or "")
        if found["ago"]:
            less = scan.any_has(range(found.start(), unit), "less")
            yield "ago", "", years * (LESS if less else 1), "years"
        elif (scan.has(found.end(), "delay") and found["lead"] != KINDS["span"]) or (
            found["lead"] and scan.has(found.start(), "deadline")
        ):
            yield "onset", "", years, "years"
        elif found["lead"] or counted:
            yield "duration", "", years, "years"


def _lately(scan: Scan, found: re.Match[str]) -> Quantities:
    yield "ago", "", float(scan.entry(found.start()).value), "years"


OFTEN = {"each-day": 365.25, "each-week": 365.25 / 7, "each-month": 12}
"""For each tag, how many times a year."""
READERS = {
    "amount": _amount,
    "date": _date,
    "age": _age,
    "bareage": _bare_age,
    "time": _time,
    "lately": _lately,
}
