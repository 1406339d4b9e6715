"""Applies a sentence's cues to its mentions."""

from itertools import pairwise

from semclf.extraction.boxes import read_boxes
from semclf.extraction.clauses import Clauses
from semclf.extraction.cues import HEDGES
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import Mention, Scan
from semclf.extraction.scopes import MARKS, REACH, is_known

STRONGER = {
    "no": (*HEDGES, "high"),
    "hypothetical": (*HEDGES, "high", "no"),
    "previous": ("history",),
    "now": ("unk",),
}
"""A value, and those with which a cue behind the mention may not replace it."""
BOX = pattern("[ticked unticked]")


def say(scan: Scan, mention: Mention, cue: int) -> None:
    rule = scan.entries[scan.values[cue]].cue
    if rule and (not rule.only or mention.problem.is_a(rule.only)):
        said = mention.said
        for field, value in rule.values:
            yields = (cue > mention.head or value == "unk") and field in said
            if yields and said[field][0] == "hypothetical":  # an answer settles a question, or a screen
                yields = scan.kinds[cue - 1] not in MARKS and said[field][1] < scan.starts[mention.head]
            if not (yields and value in STRONGER.get(said[field][0], ())):
                said[field] = value, scan.starts[cue], scan.ends[cue]


def apply_cues(clauses: Clauses, cues: list[int]) -> None:
    """A word's own cue comes first; then the others in order, so that the nearer has the last word."""
    scan, outer = clauses.scan, []
    for cue in cues:
        rule = scan.entries[scan.values[cue]].cue
        if rule and rule.scope != "self":
            outer.append((cue, rule))
        elif cue in clauses.at:
            say(scan, clauses.at[cue], cue)
    boxed = BOX.search(clauses.kinds, clauses.lo, clauses.hi)
    answers = read_boxes(clauses) if boxed else []
    for cue, rule in outer:
        if cue not in clauses.muted and not _is_month(clauses, cue):
            for mention in REACH[rule.scope](clauses, cue, rule):
                if not (rule.value in HEDGES and is_known(scan, mention, cue)):
                    say(scan, mention, cue)
    for head, cue in answers:
        say(scan, clauses.at[head], cue)


def doubt_alternatives(clauses: Clauses) -> None:
    """With no other cue, "atelectasis or infiltrate" is a differential."""
    for one, other in pairwise(clauses.mentions):
        if clauses.kinds[one.last : other.first] == KINDS["or"] and not one.problem.habit:
            cue = "low", clauses.scan.starts[one.last], clauses.scan.ends[one.last]
            if one.value("certainty") in ("", "low") and not other.value("certainty"):
                one.said["certainty"] = other.said["certainty"] = cue


def _is_month(clauses: Clauses, cue: int) -> bool:
    before, kind, after = clauses.kinds[cue - 1], clauses.kinds[cue], clauses.kinds[cue + 1]
    return kind == KINDS["month"] and (
        after in kinds("number year") or before in kinds("preposition of onset number")
    )
