"""Finds the further results of one test: "sugars 83, 84 and 87", "rose from 1.2 to 2.4"."""

from collections.abc import Iterator

from semclf.extraction.measurements.assays import Assay
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, QUIET, kinds, pattern
from semclf.extraction.measurements.numerals import Numeral, read_numeral
from semclf.extraction.measurements.observations import Observation, Observer
from semclf.extraction.measurements.units import Unit
from semclf.extraction.scan.phrases import Scan

WHEN = f"article? (month [{FIGURE} comma]{{0,3}} | number (slash [{FIGURE}]){{1,2}} | year)"
NEXT = pattern(
    f"""[{FLAG} filler close]{{0,3}} (?> ([preposition link open] {WHEN} close?)?) bar{{0,4}}
        (?P<joint> (comma | open (?= [trend link from filler]))? [and contrast]? pronoun?
        [{QUIET} from to]{{0,5}})
        (?P<compare> compare)? [{FIGURE}]"""
)
NEXT_AFTER_FROM = pattern(
    f"""(open [^ close end]{{0,12}} close)? [^ {NAME} comma and end contrast]{{0,8}}?
        (?P<joint> to) compare? [{FIGURE}]"""
)
NEXT_IN_SENTENCE = pattern(
    f"(?P<joint> [^ measure end goal reference open compare over]{{1,14}}?) [{FIGURE}]"
)
ANOTHERS = pattern(
    f"""[word gerund participle aspect]
        | preposition? measure (?! [{QUIET} colon dash open]{{0,4}} [{FIGURE}])"""
)
"""What shows a number to belong to the words after it."""
TREND, DASH, NORMAL = kinds("trend dash normal")
MOST_RESULTS, MOST_SKIPPED = 48, 3


def series(
    observer: Observer, found: list[Observation], test: Assay, unit: Unit | None, changing: bool
) -> list[Observation]:
    """Adds them to the first, which is `found`. `changing` says that it followed "from"."""
    head, size = found[0].head, len(found)
    if rivals := dict(found[0].rivals):  # "weight 123, down 5 pounds"
        written = (numeral.unit for numeral in _further(observer.scan, found[0].last))
        if shown := next((unit for unit in written if unit in rivals), None):
            found[0].unit, found[0].value, found[0].rivals = shown, rivals[shown], ()
    while found[-1].head == head and len(found) < MOST_RESULTS:
        last = found[-1]
        more = _next(observer, last, test, unit or (last.unit if last.marked else None), changing)
        if len(more) != size:
            break
        if size == 1 and more[0].marked and not last.marked:  # "from 80 to 120 µmol/L"
            numeral = read_numeral(observer.scan, last.first, DASH)
            found[-1] = observer.one(head, test, numeral, more[0].unit) or last
        found[-1].followed = True
        found, changing = found + more, False
    return found


def _next(
    observer: Observer, last: Observation, test: Assay, unit: Unit | None, changing: bool
) -> list[Observation]:
    scan, at = observer.scan, last.last
    if step := NEXT.match(scan.kinds, at) or (changing and NEXT_AFTER_FROM.match(scan.kinds, at)):
        numeral = read_numeral(scan, step.end() - 1)
        if not step["joint"] and (numeral.ranged or step["compare"]) and not last.ranged:
            return []  # the reference range, in a table's next column
        more = [] if NORMAL in step["joint"] else observer.row([last.head], [test], numeral, unit)
        if more and not step["joint"].endswith(TREND) and not ANOTHERS.match(scan.kinds, more[-1].last):
            return more
    # Few other things look like a blood pressure or a temperature, so those may lie further on.
    if len(test.stands_for) > 1 or (test.narrow and not test.in_words):
        for numeral in _further(scan, at):
            more = observer.row([last.head], [test], numeral)
            named = scan.kinds[numeral.first - 1] in kinds(f"{NAME} colon")
            telling = len(more) > 1 or (more and (more[0].marked or not numeral.number.is_integer()))
            if telling and not named:
                return more
    return []


def _further(scan: Scan, at: int) -> Iterator[Numeral]:
    """The next few numbers of the sentence, up to another name."""
    for _ in range(MOST_SKIPPED):
        if not (step := NEXT_IN_SENTENCE.match(scan.kinds, at)):
            return
        numeral = read_numeral(scan, step.end() - 1)
        yield numeral
        at = numeral.last
