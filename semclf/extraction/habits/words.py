"""Decides which words name a habit: "drinks" may be about water, and "quit" about a job."""

from itertools import zip_longest

from semclf.extraction.scan.grammar import KINDS, SEPARATORS, kinds, pattern
from semclf.extraction.scan.knowledge import HABIT
from semclf.extraction.scan.phrases import DraftFinding, Problem, Scan

OBJECT = pattern("[article degree frequency some of number dose adverb carrier open]{0,3} $")
OTHER_OBJECT = pattern("[word gerund harmless problem measure] | article (?! [unit number about])")
OTHER_SUBJECT = pattern("[word harmless problem measure gerund] adverb? copula{0,2} adverb? $")
HARMLESS_OBJECT = pattern("[number article about dose of some word to or]{0,5} harmless")
COUNTED = pattern("(number | article | dose of) (about | word)? $")
LATER = pattern(
    "[preposition number year month unit ago age about lately comma]{1,6} cause [number unit of]{0,3} $"
)
ANSWER = pattern("carrier? [colon dash] [cue comma frequency]{0,2} $")
MEASURED = pattern("frequency | about{0,2} (number | article dose) | cue")


def select(
    scan: Scan, mentions: list[DraftFinding], lo: int, hi: int, social: bool, before: Problem | None
) -> list[DraftFinding]:
    """Drops what only looks like a habit. A bare "quit" takes its object, or else the habit `before`."""
    habits = [mention for mention in mentions if mention.problem.habit]
    sure = any(not scan.entry(mention.head).needs for mention in habits)
    in_company = social or sure or before is not None or len({m.problem.habit for m in habits}) > 1
    mentions = [m for m in mentions if not m.problem.habit or _is_habit(scan, m.head, lo, hi, in_company)]
    kept: list[DraftFinding] = []
    for mention, following in zip_longest(mentions, mentions[1:]):
        if is_bare(scan, mention):
            if following and following.problem.habit and _looks_ahead(scan, mention, following, before):
                mention.problem = following.problem
            elif before and _refers_back(scan, mention.head, lo, hi):
                mention.problem = before
            else:
                continue
        elif mention.problem.habit:
            if kept and _answers_for(scan, kept[-1], mention):
                mention.problem = kept[-1].problem
            before = mention.problem
        kept.append(mention)
    return kept


def is_bare(scan: Scan, mention: DraftFinding) -> bool:
    """Whether its head is a word such as "quit", which names no habit itself."""
    entry = scan.entry(mention.head)
    return entry.problem == HABIT and entry.kind != KINDS["problem"]


def _looks_ahead(scan: Scan, verb: DraftFinding, habit: DraftFinding, before: Problem | None) -> bool:
    """As in "quit smoking" and, where no habit came before, "quit in May after smoking for years"."""
    gap = verb.last, habit.first
    return bool(OBJECT.match(scan.kinds, *gap) or (not before and LATER.match(scan.kinds, *gap)))


def _answers_for(scan: Scan, label: DraftFinding, verb: DraftFinding) -> bool:
    """In "Cannabis: smokes daily", the label is the verb's object."""
    labelled = label.problem.habit == "drug use" and ANSWER.match(scan.kinds, label.last, verb.head)
    return bool(labelled) and scan.has(verb.head, "takes")


def _refers_back(scan: Scan, i: int, lo: int, hi: int) -> bool:
    """Not "quit working", nor "the bleeding stopped"."""
    return not (
        OTHER_OBJECT.match(scan.kinds, i + 1, hi) or OTHER_SUBJECT.search(scan.kinds, max(lo, i - 4), i)
    )


def _is_habit(scan: Scan, i: int, lo: int, hi: int, in_company: bool) -> bool:
    classes, entry = scan.kinds, scan.entry(i)
    following = classes[i + 1] if i + 1 < hi else KINDS["contrast"]
    if following == KINDS["harmless"] and (entry.needs or " " not in scan.words(i)):
        return False  # "tobacco farmer", "alcohol swab"
    if not entry.needs:
        return True
    if entry.kind == KINDS["rate"]:  # "2 ppd", and not a PPD skin test
        if " " in scan.words(i) and classes[i - 1] == KINDS["colon"]:
            return True
        counted = COUNTED.search(classes, max(lo, i - 4), i)
        return counted is not None and not (counted[0][0] == KINDS["article"] and scan.has(i, "skin-test"))
    if "takes" in entry.tags and HARMLESS_OBJECT.match(classes, i + 1, hi):
        return False
    answered = scan.has(i + 1, "cell") and scan.entry(i + 2).cue  # a row of a table
    if in_company or (i == lo and (answered or following in kinds("colon cue question"))):
        return True
    before = [scan.entry(j) for j in range(max(lo, i - 2), i)]
    closed, cued = (
        following in SEPARATORS + kinds("contrast colon dash cue question"),
        any(other.cue for other in before),
    )
    if any("uses" in other.tags for other in (*before, scan.entry(i + 1))) or any(
        other.problem == HABIT for other in before
    ):
        return closed or entry.problem != "drug use"
    verb = entry.kind == KINDS["verb"] or (i > lo and classes[i - 1] in kinds("copula pronoun"))
    if "takes" in entry.tags and entry.kind == KINDS["problem"] and before and before[-1].cue:
        return True  # "used to smoke a pipe"
    return (closed and cued) or ((verb or cued) and bool(MEASURED.match(classes, i + 1, hi)))
