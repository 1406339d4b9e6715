"""What revises the state that a state word has given to a drug: a switch, a condition or a time."""

from bisect import bisect_left
from collections.abc import Sequence

from msgspec.structs import replace

from semclf.extraction.interventions.states import BOUNDS, DraftMention, StateVerdict
from semclf.extraction.medications.grammar import kinds, pattern
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Modifier

SWITCH = "switch"
"""The action of a state word that can stop, start or change, as its prepositions decide."""
EARLIER = "earlier"
"""That of a verb such as "took", which may tell of the present illness or of an old one."""
PRESENT_ILLNESS = 0.25
"""For how many years a drug that was taken still belongs to it."""
TIMED = pattern("[ago year]")
TIME_REACH = pattern(f"([^ {BOUNDS} pronoun ahead either] | with){{0,24}} $")
CONDITION, EITHER, ONSET = kinds("condition either onset")
NEW = pattern("[to with] [article route word]{0,2} $")
OLD = pattern("from [article route word]{0,2} $")
SAME_CLAUSE = pattern("[^ comma and or contrast]{0,18} $")


def revise(scan: Scan, drafts: Sequence[DraftMention], lo: int, hi: int) -> None:
    """Changes the verdicts of one sentence."""
    actions = [draft.verdict.action for draft in drafts if draft.verdict]
    if SWITCH in actions:
        _read_switches(scan, drafts)
    if actions and scan.kinds.find(CONDITION, lo, hi) >= 0:
        _read_conditions(scan, drafts)
    if EARLIER in actions and TIMED.search(scan.kinds, lo, hi):
        _read_times(scan, drafts, lo, hi)


def _read_switches(scan: Scan, drafts: Sequence[DraftMention]) -> None:
    """A switch stops one drug and starts another: "switch A to B", "changed to B from A"."""
    for draft, following in zip(drafts, [*drafts[1:], None], strict=True):
        if not (verdict := draft.verdict) or verdict.action != SWITCH:
            continue
        action, next_action = _action(scan, draft), ""
        if (
            following
            and following.name != draft.name
            and SAME_CLAUSE.match(scan.kinds, draft.last, following.first)
        ):
            next_action = _action(scan, following)
        if following and next_action and next_action != action:
            following.verdict = _taken(verdict, next_action)
            action = "stop" if next_action == "start" else "start"
        draft.verdict = _taken(verdict, action or "change")


def _read_conditions(scan: Scan, drafts: Sequence[DraftMention]) -> None:
    """A start that waits on a condition is only an option: "if it persists we will add"."""
    for draft in drafts:
        if (verdict := draft.verdict) and (verdict.state, verdict.action) == ("current", "start"):
            words = scan.phrases_at(verdict.start, verdict.end)
            if scan.kinds[words[0]] != EITHER:  # "we added" has happened
                draft.verdict = replace(verdict, state="considered")


def _read_times(scan: Scan, drafts: Sequence[DraftMention], lo: int, hi: int) -> None:
    """What one "took in 2005" or "was on two years ago" is past."""
    times = {first: when for first, _, (*_, when) in quantities(scan, lo, hi) if _is_long_ago(when)}
    firsts = [first for first in times if ONSET not in scan.kinds[max(lo, first - 2) : first + 1]]
    for draft in drafts if firsts else ():
        if (verdict := draft.verdict) and (verdict.state, verdict.action) == ("current", EARLIER):
            following = firsts[min(bisect_left(firsts, draft.last), len(firsts) - 1)]
            own = following >= draft.last and TIME_REACH.match(scan.kinds, draft.last, following)
            if own or firsts[0] <= lo + 1:
                when = times[following if own else firsts[0]]
                draft.verdict = StateVerdict("past", "", when.start, when.end)


def _is_long_ago(when: Modifier) -> bool:
    """Without the note's own date, a day may well belong to the present illness."""
    if when.name == "ago":
        return (when.number or 0) >= PRESENT_ILLNESS
    return when.name == "date" and len(when.value) < len("YYYY-MM-DD")


def _action(scan: Scan, draft: DraftMention) -> str:
    window = scan.kinds, max(0, draft.first - 3), draft.first
    return "start" if NEW.search(*window) else "stop" if OLD.search(*window) else ""


def _taken(verdict: StateVerdict, action: str) -> StateVerdict:
    """A switch that is only considered leaves the old drug current."""
    if verdict.state in ("considered", "no"):
        return replace(verdict, state=verdict.state if action == "start" else "current", action="")
    return replace(verdict, state="past" if action == "stop" else "current", action=action)
