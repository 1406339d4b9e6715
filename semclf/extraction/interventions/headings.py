"""The state that a header, or the line that leads a list, gives to the mentions below it."""

import re
from bisect import bisect_left, bisect_right

from semclf.extraction.interventions.states import States, StateVerdict, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Note, Section

LEAD_IN = pattern(
    """[ahead either near]
       ([^ ahead either near halt end]{0,8} colon end | (?<= either) (?<! [^ end] either) harmless end)"""
)
"""As in "Stop taking these:" and "Discontinued medications"."""
HEADER_WORD = pattern("[ahead either near] (?! .* [ahead either near])")
FINITE = pattern("[pronoun it copula verb report colon]")
LONGEST_LIST = 40


class Headings:
    def __init__(self, scan: Scan, note: Note, states: States) -> None:
        self._scan, self._note, self._states = scan, note, states
        self._lead_ins = list(map(re.Match.start, LEAD_IN.finditer(scan.kinds)))
        """The state word of each line that leads a list."""

    def verdict(self, sentence: int, section: Section | None) -> StateVerdict | None:
        """That of "Stop taking these:" above a list, else of "Past medications", else of the section."""
        scan = self._scan
        if self._lead_ins and not FINITE.search(scan.kinds, *scan.sentence(sentence)):
            index = bisect_left(self._lead_ins, scan.bounds[sentence]) - 1
            if index >= 0 and self._leads(word := self._lead_ins[index], sentence, section):
                return self._states.verdict(scan, word, max(0, word - 8))
        if not section:
            return None
        if state := self._states.sections.get(section.name):
            return StateVerdict(state, "", section.start, section.body)
        if section.name != self._states.own_section:
            return None
        header = scan.phrases_at(section.start, section.body)
        found = HEADER_WORD.search(scan.kinds, header.start, header.stop)
        return self._states.verdict(scan, found.start(), header.start) if found else None

    def _leads(self, word: int, sentence: int, section: Section | None) -> bool:
        """A list ends with its section, at an empty line, or at another line that ends in a colon."""
        scan, sentences = self._scan, self._note.sentences
        top = bisect_right(scan.bounds, word)
        if sentence - top > LONGEST_LIST or (section and scan.starts[word] < section.start):
            return False
        lines = scan.text[sentences[top].start : sentences[sentence].start].split("\n")[:-1]
        return all(line.strip() and not line.rstrip().endswith(":") for line in lines)
