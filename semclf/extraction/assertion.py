"""Applies a sentence's cues to its mentions."""

from itertools import pairwise

from msgspec.structs import replace

from semclf.extraction.boxes import read_boxes
from semclf.extraction.clauses import Clauses, is_known
from semclf.extraction.cues import HEDGES, CueRule
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import Mention, Scan
from semclf.extraction.scopes import MARKS, REACH

STRONGER = {
    "no": (*HEDGES, "high"),
    "hypothetical": (*HEDGES, "high", "no"),
    "previous": ("history",),
    "now": ("unk", "history"),
}
"""A value, and those that may not replace it from behind the mention, or as the word's own status."""
UNDONE = {"excludes": "low", "denies": "high"}
AUXILIARY = pattern("[copula adverb]{0,3} $")
BOX = pattern("[ticked unticked]")


def say(scan: Scan, mention: Mention, cue: int, rule: CueRule | None = None) -> None:
    rule = rule or scan.entries[scan.values[cue]].cue
    if rule and (not rule.only or mention.problem.is_a(rule.only)):
        said = mention.said
        for field, value in rule.values:
            own = field == "status" and field in said and said[field][1] == scan.starts[mention.head]
            yields = own or ((cue > mention.head or value == "unk") and field in said)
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
    for index, (cue, rule) in enumerate(outer):
        if scan.entries[scan.values[cue]].value in UNDONE and index:
            outer[index] = cue, _undone(clauses, outer[index - 1], cue, rule)
    for cue, rule in outer:
        if cue not in clauses.muted and not _is_month(clauses, cue):
            for mention in REACH[rule.scope](clauses, cue, rule):
                if not (rule.value in HEDGES and is_known(scan, mention, cue)):
                    say(scan, mention, cue, rule)
    for head, cue in answers:
        say(scan, clauses.at[head], cue)


def _undone(clauses: Clauses, before: tuple[int, CueRule], cue: int, rule: CueRule) -> CueRule:
    """What "cannot be wholly ruled out" is possible, and what one "does not deny" is so."""
    negation, other = before
    if other.scope not in ("verb", "able") or not AUXILIARY.match(clauses.kinds, negation + 1, cue):
        return rule
    clauses.muted.add(negation)
    return replace(rule, values=(("certainty", UNDONE[clauses.scan.entry(cue).value]),))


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
