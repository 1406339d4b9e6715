"""A line such as "Denies:" or "Return if you have:" governs the list below it."""

from bisect import bisect_left
from collections.abc import Container, Iterator

from semclf.extraction.layout.sentences import BULLET
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Note

COLON, CONTRAST = kinds("colon contrast")
OPENER = pattern("[colon question] end")


def list_cues(scan: Scan, note: Note, header_ends: Container[int]) -> dict[int, list[int]]:
    """For each sentence that is a line of such a list, the cues of the line that opens it."""
    governed: dict[int, list[int]] = {}
    for mark in OPENER.finditer(scan.kinds, 0, scan.bounds[-2]):
        opener = bisect_left(scan.bounds, mark.end()) - 1
        leads = mark[0][0] == COLON or scan.has(mark.start() - 1, "list-follows")
        if leads and note.sentences[opener].end not in header_ends:
            cues = _open_cues(scan, *scan.sentence(opener))
            advice = any(rule.value == "hypothetical" for i in cues if (rule := scan.entry(i).cue))
            governed |= dict.fromkeys(_lines(scan, note, opener + 1, advice) if cues else (), cues)
    return governed


def _open_cues(scan: Scan, lo: int, hi: int) -> list[int]:
    clause = range(max(lo, scan.kinds.rfind(CONTRAST, lo, hi)), hi)
    return [
        i for i in clause if (rule := scan.entry(i).cue) and rule.scope in ("list", "order", "back", "verb")
    ]


def _lines(scan: Scan, note: Note, first: int, advice: bool) -> Iterator[int]:
    """Bulleted lines, or else plain ones up to a full stop or a blank line. A label ends either.

    In `advice`, each line may be a sentence.
    """
    sentences, text = note.sentences, note.text
    bulleted = BULLET.match(text, sentences[first].start)
    for line in range(first, len(sentences)):
        above, start = sentences[line - 1].end, sentences[line].start
        if bulleted:
            goes_on = bool(BULLET.match(text, start))
        else:
            goes_on = line == first or (
                text.count("\n", above, start) == 1 and (advice or text[above - 1] != ".")
            )
        if not goes_on or COLON in scan.kinds[scan.bounds[line] : scan.bounds[line + 1]]:
            return
        yield line
