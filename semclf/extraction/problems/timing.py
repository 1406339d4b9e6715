"""Gives a sentence's dates, durations and amounts to its mentions, and draws the status that they imply."""

from bisect import bisect_left

from semclf.extraction.assertion.clauses import Clauses, is_under_care
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.grammar import KINDS, pattern
from semclf.extraction.scan.phrases import MOST_MODIFIERS, DraftFinding, Problem, Scan
from semclf.notes import Modifier

PRESENT_ILLNESS = 0.08
"""How many years back an event is still part of the present illness."""
LONGEST_LIST = 20
CHRONIC = "chronic illness"
ENDED = pattern("[to span dash]? [number age]")
EVENT = pattern("problem? (?P<cause> cause) [^ comma contrast and ]{1,12} $")
OUTCOME = pattern("comma? (which | and [word measure harmless]{0,2}) (copula? [verb carrier onset])")
BEGAN = pattern("comma? pronoun adverb? onset")
REST = pattern("[^ end contrast ]{1,14}")
SET_OFF = pattern("comma? (?P<cause> cause) [^ comma contrast which end ]{1,16}")
ACCIDENTS = "accident", "fall"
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
            owners = [*owners, *_ended_then(clauses, first, owners), *_set_off(clauses, last, owners)]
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
            elif name not in ("amount", "onset") and not is_under_care(clauses.scan, mention):
                onset = is_onset(clauses.scan, clauses.lo, first, last)
                _date(mention, modifiers[-1], onset, is_past(clauses.scan, first, last, modifiers[-1]))


def _found_then(clauses: Clauses, time: int) -> list[DraftFinding]:
    """In "had a scan in 2019, which showed a mass", the date is that of what was found."""
    found = OUTCOME.match(clauses.kinds, time, clauses.hi)
    return clauses.around(found.end() - 1, found.end())[1] if found else []


def _set_off(clauses: Clauses, time: int, owners: list[DraftFinding]) -> list[DraftFinding]:
    """In "pain began in 2019, after she fell", the date is that of the fall too."""
    event = SET_OFF.match(clauses.kinds, time, clauses.hi)
    if not (event and clauses.scan.has(event.start("cause"), "sequence")):
        return []
    told = filter(None, map(clauses.at.get, range(*event.span())))
    return [mention for mention in told if is_mishap(mention.problem) and mention not in owners]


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


def is_onset(scan: Scan, lo: int, first: int, last: int) -> bool:
    """Whether the time from `first` to before `last` is when something began."""
    if scan.has(first, "from"):  # "from age 18", but not "from age 18 to 40"
        return not ENDED.match(scan.kinds, last)
    lead = range(max(lo, first - 7), first + 1)
    return (
        ONSET in scan.kinds[lead.start : lead.stop]
        or scan.any_has(lead, "first-seen")
        or bool(BEGAN.match(scan.kinds, last))
        or bool((rest := REST.match(scan.kinds, last)) and scan.any_has(range(*rest.span()), "lasts"))
    )


def is_mishap(problem: Problem) -> bool:
    """Such a thing happens at its date, and does not begin then."""
    return any(map(problem.is_a, (*ACCIDENTS, "injury")))


def is_past(scan: Scan, first: int, last: int, when: Modifier) -> bool:
    """Whether the time lies before the present illness. Without the note's own date, a day may well not."""
    if when.name == "ago":
        return (when.number or 0) >= PRESENT_ILLNESS and not scan.any_has(range(first, last), "this")
    return when.name == "age" or len(when.value) < len("YYYY-MM-DD")


def put_in_past(mention: DraftFinding, when: Modifier) -> None:
    mention.said["status"] = "history" if mention.problem.is_a(CHRONIC) else "previous", when.start, when.end


def _date(mention: DraftFinding, when: Modifier, onset: bool, past: bool) -> None:
    status = mention.value("status")
    past = past or (when.name == "date" and status == "history")
    if not past and status == "history" and mention.problem.habit:
        mention.said["status"] = "unk", when.start, when.end  # "smoked yesterday"
    if not past or status in ("now", "previous") or (status == "unk" and mention.problem.habit):
        return
    if mention.problem.is_a(CHRONIC) or is_mishap(mention.problem) or not onset:
        put_in_past(mention, when)
    elif not status and mention.problem.is_a("disease") and (when.name != "ago" or (when.number or 0) >= 1):
        mention.said["status"] = (
            "history",
            when.start,
            when.end,
        )  # a symptom that began is the present illness
