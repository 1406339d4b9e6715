"""Gives a pathologist's diagnoses the site on their specimen's line: "Stomach, biopsy: gastritis"."""

from bisect import bisect_right

from semclf.extraction.problems.modifiers import modify
from semclf.extraction.scan.grammar import pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

LINE = pattern(
    """(?<! [^ end colon]) (open? [word number article] close? | dash)?
       (?P<site> region{0,2} place (comma? [region place]){0,4})
       [comma open dash]
       [word measure comma region number open close harmless participle gerund]{1,7} colon"""
)
LONGEST_DIAGNOSIS = 600


class SpecimenLines:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._lines = list(LINE.finditer(scan.kinds)) if ":" in scan.text else []

    def place(self, mentions: list[DraftFinding]) -> None:
        """A line speaks for the mentions that have no place, up to the next empty line."""
        scan = self._scan
        for mention in mentions if self._lines else ():
            index = bisect_right(self._lines, mention.head, key=lambda line: line.end()) - 1
            if index < 0 or any(modifier.name == "bodyloc" for modifier in mention.modifiers):
                continue
            line = self._lines[index]
            start, end = scan.ends[line.end() - 1], scan.starts[mention.head]
            if end - start < LONGEST_DIAGNOSIS and not _interrupted(scan.text[start:end]):
                modify(scan, mention, range(*line.span("site")))


def _interrupted(between: str) -> bool:
    """Whether an empty line or another label lies between a specimen and a mention."""
    return ":" in between or not all(map(str.strip, between.lstrip().splitlines()[:-1]))
