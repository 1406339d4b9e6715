"""Gives a sentence's dates, durations and amounts to its mentions, and draws the status that they imply."""

from bisect import bisect_left

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.grammar import KINDS, pattern
from semclf.extraction.scan.phrases import MOST_MODIFIERS, DraftFinding
from semclf.notes import Modifier

PRESENT_ILLNESS = 0.08
"""How many years back an event is still part of the present illness."""
LONGEST_LIST = 20
CHRONIC = "chronic illness"
ENDED = pattern("[to span dash]? [number age]")
EVENT = pattern("problem? (?P<cause> cause) [^ comma contrast and ]{1,12} $")
OUTCOME = pattern("comma? (which | and [word measure harmless]{0,2}) (copula? [verb carrier onset])")
ONSET = KINDS["onset"]


def apply_quantities(clauses: Clauses) -> None:
    for first, last, modifiers in quantities(clauses.scan, clauses.lo, clauses.hi):
        name = modifiers[0].name
        owners = [clauses.at[i] for i in range(first, last) if i in clauses.at]
        if owners and name == "amount":
            owners[0].first = min(owners[0].first, first)
        if not owners:
            owners, after = clauses.around(first, last)
            # A bare age before a problem is the patient's age now.
            if not owners and (name != "age" or first == clauses.lo):
                owners = after
        if name in ("ago", "date"):
            owners = owners or _found_then(clauses, last)
            owners = [*owners, *_ended_then(clauses, first, owners)]
        onset = ONSET in clauses.kinds[max(clauses.lo, first - 7) : first + 1]
        if clauses.scan.has(first, "from"):  # "from age 18", but not "from age 18 to 40"
            onset = not ENDED.match(clauses.kinds, last, clauses.hi)
        for mention in owners:
            if name == "amount" and not mention.problem.habit:
                continue
            if len(mention.modifiers) < MOST_MODIFIERS:
                mention.modifiers += modifiers
            if name == "amount" and modifiers[0].number == 0:
                mention.said["certainty"] = "no", modifiers[0].start, modifiers[0].end
            elif name == "duration":
                _last(clauses, mention, modifiers[0])
            elif mention.problem.habit and clauses.scan.has(first - 1, "until"):
                mention.said["status"] = "previous", modifiers[0].start, modifiers[0].end
            elif name not in ("amount", "onset"):
                _date(mention, modifiers[-1], onset, clauses.scan.any_has(range(first, last), "this"))


def _found_then(clauses: Clauses, time: int) -> list[DraftFinding]:
    """In "had a scan in 2019, which showed a mass", the date is that of what was found."""
    found = OUTCOME.match(clauses.kinds, time, clauses.hi)
    return clauses.around(found.end() - 1, found.end())[1] if found else []


def _ended_then(clauses: Clauses, time: int, owners: list[DraftFinding]) -> list[DraftFinding]:
    """In "quit smoking after his stroke in May", the event dates the end of the habit too."""
    index = bisect_left(clauses.heads, time)
    return [
        mention
        for mention in clauses.mentions[max(0, index - 3) : index]
        if mention.value("change")
        and mention.problem.habit
        and not mention.modifiers
        and mention not in owners
        and (event := EVENT.match(clauses.kinds, mention.last, time))
        and clauses.scan.has(event.start("cause"), "sequence")
    ]


def _last(clauses: Clauses, mention: DraftFinding, duration: Modifier) -> None:
    if mention.problem.habit:
        if (
            clauses.scan.any_has(clauses.scan.phrases_at(duration.start, duration.end), "up-to-now")
            and "change" not in mention.said
            and mention.value("certainty") != "no"
        ):
            mention.said["status"] = "now", duration.start, duration.end
    elif mention.value("status") == "history" and (duration.number or 0) < PRESENT_ILLNESS:
        cue = mention.said["status"]  # "history of fever for a week, with chills" is the present illness
        index = bisect_left(clauses.heads, mention.head)
        for other in clauses.mentions[index : index + LONGEST_LIST]:
            if other.said.get("status") == cue:
                del other.said["status"]


def _date(mention: DraftFinding, when: Modifier, onset: bool, present: bool) -> None:
    status = mention.value("status")
    if when.name == "ago":
        past = (when.number or 0) >= PRESENT_ILLNESS and not present
    else:
        # Without the note's own date, a day may well belong to the present illness.
        past = when.name == "age" or len(when.value) < len("YYYY-MM-DD") or status == "history"
    if not past and status == "history" and mention.problem.habit:
        mention.said["status"] = "unk", when.start, when.end  # "smoked yesterday"
    if not past or status in ("now", "previous") or (status == "unk" and mention.problem.habit):
        return
    if mention.problem.is_a(CHRONIC):
        mention.said["status"] = "history", when.start, when.end
    elif not onset:
        mention.said["status"] = "previous", when.start, when.end
    elif not status and not mention.problem.habit and (when.name != "ago" or (when.number or 0) >= 1):
        mention.said["status"] = "history", when.start, when.end
