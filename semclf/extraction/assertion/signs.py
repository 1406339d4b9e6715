"""Plus, minus and question marks."""

import re

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.phrases import DraftFinding

LIST_LINE = re.compile(r"^\s*-|:", re.MULTILINE)


def signed(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """A sign clings to its word: "-LOC", "?fracture", "fracture?"."""
    scan = clauses.scan
    start, end = scan.starts[cue], scan.ends[cue]
    before, after = scan.text[start - 1 : start], scan.text[end : end + 1]
    if clauses.kinds[cue] == KINDS["dash"]:
        if not after.isalpha() or before.isalnum() or before == "-" or _is_bullet(clauses, cue):
            return []
    elif before.isalnum() and not after.isalpha():
        return [] if scan.entry(cue + 1).cue else clauses.back(cue, whole_list=False)
    return clauses.next(cue)[: None if rule.value == "low" else 1]


def _is_bullet(clauses: Clauses, dash: int) -> bool:
    """A dash that opens a line is one, unless other signs follow or it stands alone on an abbreviation."""
    scan = clauses.scan
    if dash > clauses.lo and clauses.kinds[dash - 1] != KINDS["colon"]:
        return False
    start = scan.starts[dash]
    near = scan.text[max(0, start - 100) : start] + " " + scan.text[start + 1 : start + 100]
    if (not LIST_LINE.search(near) or scan.text.endswith(". ", 0, start)) and scan.words(dash + 1).isupper():
        return False
    return not any(
        scan.words(i) in "+-" for i in range(dash + 2, min(clauses.hi, dash + 12)) if i + 1 in clauses.at
    )
