"""Which mentions a cue reaches: one function for each scope of the cue file."""

from collections.abc import Callable

from msgspec.structs import replace

from semclf.extraction.assertion import frames
from semclf.extraction.assertion.clauses import Clauses, is_known, is_under_care
from semclf.extraction.assertion.signs import signed
from semclf.extraction.assertion.walk import CLOSED_LIST, Walk
from semclf.extraction.lexicon.cues import HEDGES, CueRule
from semclf.extraction.problems.timing import CHRONIC
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding

PREDICATE = pattern(
    """[adverb copula carrier lately verb report]{0,5}
       ($ | [comma and contrast close open preposition span dash which symbol] | region $)"""
)
CARRIED = pattern(
    """[adverb pronoun]{0,2} copula (?! adverb? [participle gerund])
     | [adverb copula article pronoun to cue]{0,5}
       [carrier report problem degree high low abnormal place dose]"""
)
TIMED = pattern("([number article about] unit word? | number slash number) $")
DURATION = pattern("about? [number article]{1,2} unit")
STRETCH = pattern("[about number to or dash]{0,4} unit (?! ago)")
RELATIVE = pattern("comma? which [pronoun copula adverb onset degree]{0,3} $")
NARRATED = pattern("[participle low cause per] | and word [cue verb copula] | word (?! [problem of span])")
DATED = pattern("carrier cue symbol? $")
VERDICT = pattern("comma cue symbol? $")
BREAKS = kinds("and contrast comma colon open close end")
BEFORE_PREDICATE = kinds("copula adverb")
MARKS = kinds("colon dash question")


def _turn_back(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """For a cue with nothing after it: "drugs were denied", "effusion is not seen"."""
    if not PREDICATE.match(clauses.kinds, cue + 1, clauses.hi):
        return []
    if clauses.kinds[cue] == KINDS["report"]:  # ", which she denies"
        cue = _before_relative(clauses, cue)
    elif VERDICT.match(clauses.kinds, cue - 1, clauses.hi) and (rule.value in HEDGES or rule.scope == "next"):
        return clauses.back(cue - 1, whole_list=False)  # "dementia, suspected"
    return clauses.back(cue, whole_list=clauses.kinds[cue - 1] not in MARKS)


def _before_relative(clauses: Clauses, cue: int) -> int:
    relative = RELATIVE.search(clauses.kinds, max(clauses.lo, cue - 5), cue)
    return relative.start() if relative else cue


def _is_answer(clauses: Clauses, cue: int) -> bool:
    """In "Fever: no Cough: yes", what follows the cue is the next question."""
    classes = clauses.kinds
    if cue - 2 < clauses.lo or classes[cue - 1] not in MARKS:
        return False
    asked = cue + 1 in clauses.at and classes[clauses.at[cue + 1].last] == classes[cue - 1]
    return asked or bool(
        PREDICATE.match(classes, cue + 1, clauses.hi) or DATED.match(classes, cue + 1, clauses.hi)
    )


def _list(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    classes, scan, value = clauses.kinds, clauses.scan, rule.value
    if (classes[cue - 1] in MARKS and _is_answer(clauses, cue)) or _trails(clauses, cue):
        return clauses.back(cue, whole_list=False)
    if scan.has(cue, "without") and _is_unable(clauses, cue):
        return []  # "cannot walk without pain"
    if scan.has(cue, "purpose"):
        if DURATION.match(classes, cue + 1):  # "observed for an hour", "DVT prophylaxis for a week"
            return _last(clauses, cue, rule)
        return Walk(clauses, cue, rule).mentions() or _last(clauses, cue, rule)
    if classes[cue + 1] == KINDS["comma"] and rule.field != "certainty":
        return _turn_back(clauses, cue, rule)  # an item of a list itself: "age, family history, smoking"
    if value == "history":
        if scan.has(cue, "noun") and (cue - 1 in clauses.at or NARRATED.match(classes, cue + 1)):
            return _last(clauses, cue, rule)[:1]  # "smoking history", "history limited by pain"
        if TIMED.search(classes, max(clauses.lo, cue - 3), cue) or classes.startswith(
            kinds("number slash"), cue + 1
        ):
            # "A 3-day history of cough" is the present illness; "a 30-year history of smoking" is not.
            reached = Walk(clauses, cue, rule).mentions()
            return [mention for mention in reached if mention.problem.habit or mention.problem.is_a(CHRONIC)]
    if classes[cue - 1] in BEFORE_PREDICATE and (reached := _turn_back(clauses, cue, rule)):
        return reached
    ahead = cue < clauses.heads[-1] and Walk(clauses, cue, rule).mentions()
    return ahead or _turn_back(clauses, cue, rule)


def _is_unable(clauses: Clauses, without: int) -> bool:
    for i in range(without - 1, without - 6, -1):
        if clauses.kinds[i] in BREAKS:
            break
        if clauses.scan.has(i, "unable"):
            return True
        if (rule := clauses.scan.entry(i).cue) and rule.scope == "able":
            return i < without - 1
    return False


def _is_hyphenated(clauses: Clauses, cue: int) -> bool:
    start = clauses.scan.starts[cue]
    before = clauses.scan.text[max(0, start - 2) : start]
    return before[1:] == "-" and before[0].isalnum()


def _verb(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """A "not" denies a problem through "have" or "show", and not through "help" or "take"."""
    direct = cue + 1 in clauses.at or (cue + 2 in clauses.at and clauses.kinds[cue + 1] == KINDS["word"])
    used = clauses.scan.has(cue + 1 + (clauses.kinds[cue + 1] == KINDS["adverb"]), "uses")
    if (direct and rule.scope == "verb") or used or CARRIED.match(clauses.kinds, cue + 1, clauses.hi):
        return _list(clauses, cue, rule)
    placed = clauses.kinds[cue + 1] in kinds("preposition which")  # "is not under control"
    return [] if placed else _turn_back(clauses, cue, rule)


def _next(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    classes = clauses.kinds
    if _is_answer(clauses, cue) or _trails(clauses, cue):
        return clauses.back(cue, whole_list=False)
    if clauses.scan.has(cue, "suffix") and _is_hyphenated(clauses, cue):
        return _last(clauses, cue, rule)  # "HER2-negative breast cancer"
    reached = clauses.next(cue)
    if reached and rule.value == "no":
        if is_known(clauses.scan, reached[0], cue):
            return []  # "margins were negative as the tumor was small"
        listed = classes[reached[0].last] == KINDS["comma"] and CLOSED_LIST.match(classes, reached[0].last)
        if classes[cue + 1] == KINDS["colon"] or (listed and cue + 1 == reached[0].first):
            return Walk(clauses, cue, rule).mentions()  # "Neg: fever, rash"
    return reached or _turn_back(clauses, cue, rule)


def _trails(clauses: Clauses, cue: int) -> bool:
    """In "fever (-) cough (+)", the last mark shows that each stands behind its problem."""
    if cue - 1 not in clauses.at or not _is_mark(clauses, cue):
        return False
    last = clauses.mentions[-1].last
    closes = cue < clauses.heads[-1] and last + 1 == clauses.hi and _is_mark(clauses, last)
    return closes or clauses.kinds[cue + 1] == KINDS["slash"]


def _is_mark(clauses: Clauses, i: int) -> bool:
    entry = clauses.scan.entry(i)
    return bool(entry.cue and entry.tags & {"answer-yes", "answer-no"})


def _answer(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    return clauses.back(cue, whole_list=False) if _is_answer(clauses, cue) else []


def _prefix(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    return [clauses.at[cue + 1]] if cue + 1 in clauses.at else []


def _back(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    scan = clauses.scan
    if clauses.kinds[cue + 1] == KINDS["colon"]:  # "Not present: fever, rash"
        return Walk(clauses, cue, replace(rule, scope="list")).mentions()
    earlier = [scan.entry(i) for i in range(max(clauses.lo, cue - 8), cue)]
    denied = any(entry.cue and entry.cue.value == "no" for entry in earlier[-2:])
    if rule.value == "previous" and (denied or any("until" in entry.tags for entry in earlier)):
        return []  # "has not resolved", "until the swelling is gone"
    aside = clauses.kinds[cue - 1] == KINDS["comma"] and not clauses.next(cue)  # "hyponatremia, resolved"
    before = (
        clauses.back(cue - 1, whole_list=False) if aside else clauses.back(_before_relative(clauses, cue))
    )
    if before and clauses.kinds[cue - 1] == KINDS["copula"]:
        return before
    if clauses.next(cue) and scan.has(cue, "excludes"):  # "the scan excluded both bleeding and stroke"
        return Walk(clauses, cue, replace(rule, scope="phrase")).mentions()
    return clauses.next(cue) or before


def _last(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    reached = clauses.back(cue)
    return reached if reached and reached[0].last >= cue else []


def _both(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    before = clauses.back(cue - (clauses.kinds[cue - 1] == KINDS["comma"]), whole_list=False)
    return before + Walk(clauses, cue, rule).mentions()


def _around(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    if clauses.scan.has(cue, "up-to-now") and STRETCH.match(clauses.kinds, cue + 1):
        return []  # "in the past few days"
    before, after = clauses.around(cue, cue + 1)
    if clauses.scan.has(cue - 1, "attends") and clauses.kinds[cue + 1] in kinds("span with"):
        before = []  # "a history of gout, seen today for a cough"
    if rule.value == "previous":
        before, after = ([m for m in side if not is_under_care(clauses.scan, m)] for side in (before, after))
    ahead = clauses.kinds[cue + 1] in kinds("with report verb copula carrier cue") or cue + 1 in clauses.at
    reached = after if after and (ahead or not before) else before
    if rule.value == "now" and reached is after and after and after[0].value("change"):
        return []  # "has now quit"
    if rule.value == "previous" and KINDS["onset"] in clauses.kinds[max(clauses.lo, cue - 5) : cue]:
        reached = [mention for mention in reached if not mention.problem.habit]  # "began smoking in college"
    return [mention for mention in reached if mention.value("certainty") != "hypothetical"]


REACH: dict[str, Callable[[Clauses, int, CueRule], list[DraftFinding]]] = {
    "list": _list, "phrase": _list, "verb": _verb, "able": _verb,
    "next": _next, "prefix": _prefix, "answer": _answer, "sign": signed,
    "back": _back, "last": _last, "both": _both, "around": _around,
    "opening": frames.opening, "order": frames.order, "clause": frames.clause, "topic": frames.topic,
    "workup": frames.workup,
}  # fmt: skip
