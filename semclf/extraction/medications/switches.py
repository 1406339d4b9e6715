"""A switch stops one drug and starts another: "switch A to B", "changed to B from A", "replace A with B"."""

from collections.abc import Sequence

from msgspec.structs import replace

from semclf.extraction.interventions.states import Draft, Verdict
from semclf.extraction.medications.grammar import pattern
from semclf.extraction.scan.phrases import Scan

SWITCH = "switch"
"""The action of a state word that can stop, start or change, as its prepositions decide."""
NEW = pattern("[to with] [article route word]{0,2} $")
OLD = pattern("from [article route word]{0,2} $")
SAME_CLAUSE = pattern("[^ comma and or contrast]{0,18} $")


def read_switches(scan: Scan, drafts: Sequence[Draft]) -> None:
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


def _action(scan: Scan, draft: Draft) -> str:
    window = scan.kinds, max(0, draft.first - 3), draft.first
    return "start" if NEW.search(*window) else "stop" if OLD.search(*window) else ""


def _taken(verdict: Verdict, action: str) -> Verdict:
    """A switch that is only considered leaves the old drug current."""
    if verdict.state in ("considered", "no"):
        return replace(verdict, state=verdict.state if action == "start" else "current", action="")
    return replace(verdict, state="past" if action == "stop" else "current", action=action)
