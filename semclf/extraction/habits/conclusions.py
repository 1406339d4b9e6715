"""Draws together what a sentence says of a habit: its several words, its amount and its end."""

from itertools import pairwise

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.precedence import say
from semclf.extraction.habits.status import WHEN, count_since, elided, read_denial, read_sequel
from semclf.extraction.habits.words import OBJECT, is_bare
from semclf.extraction.problems.modifiers import NAMES
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import MOST_MODIFIERS, DraftFinding, Scan

ONE_PHRASE = pattern(
    """(number ((to | or | and article? | slash | dash) number){0,3}
        | [article about of dose word adverb degree frequency open
           close unit per to cue symbol carrier copula]){0,7} $"""
)
LABEL = pattern("[cue word and slash comma problem carrier]{0,5} colon")
ADVICE = pattern("[number dash symbol close order]{0,3} $")
VERBS = "order", "topic", "clause"
"""Scopes whose cues are no answer to a label."""
MOST_ENDED = 8


def conclude(clauses: Clauses, planned: bool) -> list[DraftFinding]:
    """`planned`: the sentence stands in a plan, where a bare "Quit smoking" is advice."""
    mentions: list[DraftFinding] = []
    habits: list[DraftFinding] = []
    for mention in clauses.mentions:
        if mention.problem.habit:
            if _is_objectless(clauses, mention):
                doubted = mention.value("certainty") in ("low", "hypothetical")
                if habits and (doubted or habits[-1].value("certainty") == "hypothetical"):
                    continue  # "unclear whether he has stopped", "if you smoke, stop"
                if mention.value("change"):  # "sober for a year"
                    count_since(mention, [m for m in mention.modifiers if m.name == "duration"])
                if _end_earlier(mention, habits[-MOST_ENDED:]):
                    continue
            elif habits and habits[-1] is mentions[-1] and _join(clauses, habits[-1], mention):
                continue
            habits.append(mention)
        mentions.append(mention)
    if habits and habits[-1] is mentions[-1]:
        unspoken = elided(clauses, habits[-1])
        mentions += unspoken
        habits += unspoken
    for mention in habits:
        _add_frequency(clauses, mention)
        if (
            planned
            and mention.value("change")
            and not mention.modifiers
            and ADVICE.match(clauses.kinds, clauses.lo, mention.head)
        ):
            mention.said["status"] = "now", *mention.said["change"][1:]
        read_sequel(clauses, mention)
        read_denial(clauses, mention)
        for rate in mention.modifiers:  # "1 ppd" is no history, whatever its section
            if rate.name == "frequency" or "/" in (rate.unit or ""):
                mention.said.setdefault("status", ("unk", rate.start, rate.end))
    for earlier, later in pairwise(habits):
        between = clauses.kinds[earlier.last : later.head + 1]
        if is_bare(clauses.scan, later) and _same(earlier, later):
            _end_earlier(later, [earlier])  # "smoked for years and quit smoking in May"
        elif is_bare(clauses.scan, earlier) and earlier.value("change") and between == kinds("and problem"):
            _end(later, earlier)  # "quit smoking and drinking"
    return [mention for mention in mentions if not (mention.problem.habit and _is_heading(clauses, mention))]


def _same(one: DraftFinding, other: DraftFinding) -> bool:
    return one.problem.is_a(other.problem.name) or other.problem.is_a(one.problem.name)


def _is_objectless(clauses: Clauses, mention: DraftFinding) -> bool:
    if not is_bare(clauses.scan, mention) or mention.last > mention.head + 1:
        return False
    following = clauses.next(mention.head)[:1]
    return not any(m.problem.habit and OBJECT.match(clauses.kinds, mention.last, m.first) for m in following)


def _end_earlier(ending: DraftFinding, earlier: list[DraftFinding]) -> bool:
    """Applies a "quit" to the mentions of its habit before it, if there are any."""
    if not ending.value("change") or ending.value("certainty") == "no":
        return False
    same = [m for m in earlier if m.problem.habit == ending.problem.habit]
    ended = [m for m in same if m.value("certainty") != "no" and m.value("status") != "now"]
    for mention in ended:
        _end(mention, ending)
    return bool(ended)


def _end(mention: DraftFinding, ended: DraftFinding) -> None:
    mention.said |= {field: ended.said[field] for field in ("status", "change") if field in ended.said}
    if not any(modifier.name in ("ago", "date") for modifier in mention.modifiers):
        mention.modifiers += [modifier for modifier in ended.modifiers if modifier.name in WHEN]


def _join(clauses: Clauses, first: DraftFinding, second: DraftFinding) -> bool:
    """To smoke "two packs of cigarettes" is one finding, and to smoke marijuana is no tobacco use."""
    classes, scan = clauses.kinds, clauses.scan
    if _same(first, second):
        own_cue = "certainty" in second.said and second.said["certainty"][1] >= scan.ends[first.head]
        if own_cue or not ONE_PHRASE.match(classes, first.last, max(first.last, second.first)):
            return False
        if second.problem.is_a(first.problem.name):
            first.problem = second.problem
    elif scan.has(first.head, "takes") and OBJECT.match(classes, first.last, second.first):
        first.problem = second.problem
    elif not (scan.has(second.head, "takes") and second.first == first.last):  # "marijuana smoker"
        return False
    if second.value("status") in ("previous", "now") and not _goes_on(scan, first):
        first.said["status"] = second.said["status"]
    first.said = second.said = second.said | first.said
    first.modifiers = list(dict.fromkeys(first.modifiers + second.modifiers))[:MOST_MODIFIERS]
    first.last = second.last
    return True


def _goes_on(scan: Scan, verb: DraftFinding) -> bool:
    """A date ends the habit in "chose to quit smoking in May", and not after "tried to quit" or "resumed"."""
    chosen = scan.has(verb.head, "infinitive") and not scan.has(verb.head - 1, "tries")
    return is_bare(scan, verb) and verb.value("status") == "now" and not chosen


def _add_frequency(clauses: Clauses, mention: DraftFinding) -> None:
    classes = clauses.kinds
    behind = mention.last + 1 + (classes[mention.last] in kinds("colon adverb copula carrier"))
    for i in range(max(clauses.lo, mention.first - 1), min(clauses.hi, behind)):
        if classes[i] in kinds("frequency degree"):
            mention.modifiers.append(clauses.scan.modifier(NAMES[classes[i]], i))


def _is_heading(clauses: Clauses, label: DraftFinding) -> bool:
    """A label such as "Tobacco:" is a finding only if it is answered, and not by a mention of tobacco."""
    classes, scan = clauses.kinds, clauses.scan
    found = LABEL.match(classes, label.last, clauses.hi)
    if not found:  # "smoking status reviewed"
        return scan.has(label.head, "label") and not (label.said or label.modifiers)
    if label.value("change"):
        return False
    answers = range(found.end(), min(clauses.hi, found.end() + 12))
    others = [
        clauses.at[i] for i in answers if i in clauses.at and classes[clauses.at[i].last] != KINDS["colon"]
    ]
    others = [other for other in others if not _is_objectless(clauses, other)]
    if any(other.problem.habit == label.problem.habit for other in others):
        return True
    if any(start > scan.starts[found.end() - 1] for _, start, _ in label.said.values()):
        return False
    if cues := [i for i in answers if (cue := scan.entry(i).cue) and cue.scope not in VERBS and not others]:
        say(scan, label, cues[0])
        return False
    if label.value("status") == "history" and KINDS["frequency"] in classes[answers.start : answers.stop]:
        del label.said["status"]  # "Alcohol history: socially"
    return not any(classes[i] in kinds("frequency degree number some") for i in answers)
