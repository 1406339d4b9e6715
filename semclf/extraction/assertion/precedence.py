"""Applies a sentence's cues to its mentions."""

from itertools import pairwise

from msgspec.structs import replace

from semclf.extraction.assertion.boxes import TICKED, read_boxes
from semclf.extraction.assertion.clauses import Clauses, is_known
from semclf.extraction.assertion.scopes import MARKS, REACH
from semclf.extraction.lexicon.cues import HEDGES, CueRule
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

STRONGER = {
    "no": (*HEDGES, "high"),
    "hypothetical": (*HEDGES, "high", "no"),
    "previous": ("history",),
    "now": ("unk", "history"),
}
"""A value, and those that may not replace it from behind the mention, or as the word's own status."""
UNDONE = {"excludes": "low", "denies": "high"}
"""What a cue with each tag says after a denial."""
AUXILIARY = pattern("[copula adverb]{0,3} $")
MONTH = KINDS["month"]
BOX = pattern("[ticked unticked]")


def say(scan: Scan, mention: DraftFinding, cue: int, rule: CueRule | None = None) -> None:
    rule = rule or scan.entries[scan.values[cue]].cue
    if rule and (not rule.only or mention.problem.is_a(rule.only)):
        if scan.trace:
            scan.trace.reached[cue, rule].append(mention.head)
        said = mention.said
        for field, value in rule.values:
            if field not in said or not _yields(scan, mention, cue, field, value):
                said[field] = value, scan.starts[cue], scan.ends[cue]


def _yields(scan: Scan, mention: DraftFinding, cue: int, field: str, value: str) -> bool:
    held, start, _ = mention.said[field]
    if value not in STRONGER.get(held, ()):
        return False
    head = scan.starts[mention.head]
    if held == "hypothetical":  # an answer settles a question, or a screen
        return cue > mention.head and scan.kinds[cue - 1] not in MARKS + TICKED and start < head
    return cue > mention.head or value == "unk" or (field == "status" and start == head)


def apply_cues(clauses: Clauses, cues: list[int]) -> None:
    """A word's own cue comes first; then the others in order, so that the nearer has the last word."""
    scan = clauses.scan
    outer: list[tuple[int, CueRule]] = []
    for cue in cues:
        entry = scan.entries[scan.values[cue]]
        if (rule := entry.cue) and rule.scope not in ("self", "person"):
            if outer and not entry.tags.isdisjoint(UNDONE):
                rule = _undone(clauses, outer[-1], cue, rule)
            if entry.kind != MONTH or not _is_date(clauses, cue):
                outer.append((cue, rule))
        elif cue in clauses.at and rule and rule.scope == "self":
            say(scan, clauses.at[cue], cue)
    boxed = BOX.search(clauses.kinds, clauses.lo, clauses.hi)
    answers = read_boxes(clauses) if boxed else []
    for cue, rule in outer:
        if cue not in clauses.muted and (reached := REACH[rule.scope](clauses, cue, rule)):
            hedge = rule.value in HEDGES
            for mention in reached:
                if not (hedge and is_known(scan, mention, cue)):
                    say(scan, mention, cue, rule)
    for head, cue in answers:
        say(scan, clauses.at[head], cue)
    if scan.trace:
        scan.trace.muted |= clauses.muted


def _undone(clauses: Clauses, before: tuple[int, CueRule], cue: int, rule: CueRule) -> CueRule:
    """What "cannot be wholly ruled out" is possible, and what one "does not deny" is so."""
    negation, other = before
    if other.scope not in ("verb", "able") or not AUXILIARY.match(clauses.kinds, negation + 1, cue):
        return rule
    clauses.muted.add(negation)
    value = next(value for tag, value in UNDONE.items() if clauses.scan.has(cue, tag))
    return replace(rule, values=(("certainty", value),))


def doubt_alternatives(clauses: Clauses) -> None:
    """With no other cue, "atelectasis or infiltrate" is a differential."""
    for one, other in pairwise(clauses.mentions):
        if clauses.kinds[one.last : other.first] == KINDS["or"] and not one.problem.habit:
            cue = "low", clauses.scan.starts[one.last], clauses.scan.ends[one.last]
            if one.value("certainty") in ("", "low") and not other.value("certainty"):
                one.said["certainty"] = other.said["certainty"] = cue


def _is_date(clauses: Clauses, may: int) -> bool:
    before, after = clauses.kinds[may - 1], clauses.kinds[may + 1]
    return after in kinds("number year") or before in kinds("preposition of onset number")
