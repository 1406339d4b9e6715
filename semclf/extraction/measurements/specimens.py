"""Tells which specimen a test was run on: a white count in urine is another measurement."""

from bisect import bisect_left

from semclf.extraction.measurements.assays import Assay, Assays
from semclf.extraction.measurements.grammar import kinds, pattern
from semclf.extraction.scan.phrases import Scan

LEADING = pattern("[panel specimen] ((?<= panel) | (?= colon | method | link [^ article word number]))")
ENDED = pattern("[link copula filler colon]{0,3} (outcome | normal) [^ preposition]")
"""As in "UA negative, WBC 12", where the panel has had its result."""
HEADING = pattern("[filler method word]{0,2} colon? end")
AFTER = pattern(
    "(preposition article? | comma | open) (?P<specimen> [specimen panel]) (?! [measure initial word method])"
)
SPECIMEN, PANEL, END = kinds("specimen panel end")
BLOOD = "blood", "serum", "plasma"
LONGEST_PANEL = 600


class Specimens:
    def __init__(self, assays: Assays, scan: Scan) -> None:
        self._assays, self._scan = assays, scan
        self._are_named = SPECIMEN in scan.kinds or PANEL in scan.kinds
        self._leading = [found.start() for found in LEADING.finditer(scan.kinds)] if self._are_named else []

    def test_at(self, head: int) -> tuple[Assay, str | None]:
        """The test that is named at this phrase, and the specimen that the note gives for it."""
        scan, assay = self._scan, self._assays[self._scan.entry(head).problem]
        if not self._are_named:
            return assay, None
        before = scan.kinds[head - 1]
        if before == SPECIMEN or (before == PANEL and scan.entry(head - 1).value != BLOOD[0]):
            return self._in(assay, scan.entry(head - 1).value, True)
        if found := AFTER.match(scan.kinds, head + 1):
            return self._in(assay, scan.entry(found.start("specimen")).value, True)
        index = bisect_left(self._leading, head) - 1
        if index >= 0 and self._governs(self._leading[index], head):
            return self._in(assay, scan.entry(self._leading[index]).value, False)
        return assay, None

    def _governs(self, panel: int, head: int) -> bool:
        """A panel reaches to the end of its sentence or, as a heading, to an empty line."""
        scan = self._scan
        if scan.starts[head] - scan.ends[panel] > LONGEST_PANEL or ENDED.match(scan.kinds, panel + 1):
            return False
        if scan.kinds.find(END, panel, head) < 0:
            return True
        lines = scan.text[scan.ends[panel] : scan.starts[head] + 1].lstrip(": \r\n").splitlines()
        return bool(HEADING.match(scan.kinds, panel + 1)) and all(map(str.strip, lines))

    def _in(self, assay: Assay, specimen: str, adjacent: bool) -> tuple[Assay, str | None]:
        """A test that has no form for the specimen gets one, but only if the specimen is named beside it."""
        if specimen.endswith(BLOOD):
            return assay, specimen
        if listed := self._assays.listed_in(specimen, assay):
            return listed, specimen
        if adjacent and self._assays.of_blood(assay):
            return assay.in_specimen(specimen), specimen
        return assay, specimen if adjacent or assay.name.startswith(specimen) else None
