"""Which mentions a cue reaches: one function for each scope of the cue file."""

from collections.abc import Callable

from msgspec.structs import replace

from semclf.extraction.clauses import Clauses
from semclf.extraction.cues import CueRule
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.relatives import owned
from semclf.extraction.scan import Mention, Scan
from semclf.extraction.signs import signed
from semclf.extraction.walk import Walk

PREDICATE = pattern(
    """[adverb copula carrier lately verb report]{0,5}
       ($ | [comma and contrast close open preposition span dash which symbol] | region $)"""
)
CARRIED = pattern(
    """[adverb pronoun]{0,2} copula (?! participle | gerund)
     | [adverb copula article pronoun to cue]{0,5}
       [carrier report problem degree high low abnormal place dose]"""
)
TIMED = pattern("([number article about] unit word? | number slash number) $")
DURATION = pattern("about? [number article]{1,2} unit")
RELATIVE = pattern("comma? which [pronoun copula adverb onset degree]{0,3} $")
NARRATED = pattern("[participle low cause per] | word (?! [problem of span])")
ORDERED = pattern("[article word to or order pronoun adverb number slash place]{0,8} (span | with)")
MARKS = kinds("colon dash question")


def is_known(scan: Scan, mention: Mention, cue: int) -> bool:
    """In "possibly related to her lupus", the doubt is not about the lupus."""
    return any(scan.entry(i).value == "known" for i in range(max(cue + 1, mention.first - 2), mention.first))


def _turn_back(clauses: Clauses, cue: int) -> list[Mention]:
    """For a cue with nothing after it: "drugs were denied", "effusion is not seen"."""
    if not PREDICATE.match(clauses.kinds, cue + 1, clauses.hi):
        return []
    if clauses.kinds[cue] == KINDS["report"]:  # ", which she denies"
        cue = _before_relative(clauses, cue)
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
    return asked or bool(PREDICATE.match(classes, cue + 1, clauses.hi))


def _list(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    classes = clauses.kinds
    if _is_answer(clauses, cue):
        return clauses.back(cue, whole_list=False)
    if rule.value == "hypothetical" and clauses.scan.words(cue).endswith("for"):
        if DURATION.match(classes, cue + 1):  # "observed for an hour", "DVT prophylaxis for a week"
            return _last(clauses, cue, rule)
        return Walk(clauses, cue, rule).mentions() or _last(clauses, cue, rule)
    if rule.field != "certainty" and classes[cue + 1] == KINDS["comma"]:
        return _turn_back(clauses, cue)  # an item of a list itself: "age, family history, smoking"
    if rule.value == "history":
        if " " not in clauses.scan.words(cue) and (cue - 1 in clauses.at or NARRATED.match(classes, cue + 1)):
            return _last(clauses, cue, rule)[:1]  # "smoking history", "history limited by pain"
        if TIMED.search(classes, max(clauses.lo, cue - 3), cue) or classes.startswith(
            kinds("number slash"), cue + 1
        ):
            # "A 3-day history of cough" is the present illness; "a 30-year history of smoking" is not.
            return [mention for mention in Walk(clauses, cue, rule).mentions() if mention.problem.habit]
    if classes[cue - 1] in kinds("copula adverb") and (reached := _turn_back(clauses, cue)):
        return reached
    return Walk(clauses, cue, rule).mentions() or _turn_back(clauses, cue)


def _verb(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """A "not" denies a problem through "have" or "show", and not through "help" or "take"."""
    direct = cue + 1 in clauses.at or (cue + 2 in clauses.at and clauses.kinds[cue + 1] == KINDS["word"])
    if (direct and rule.scope == "verb") or CARRIED.match(clauses.kinds, cue + 1, clauses.hi):
        return _list(clauses, cue, rule)
    return _turn_back(clauses, cue)


def _opening(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """For "should": "should fever develop" is a condition, and "she should rest" is not."""
    opens = cue == clauses.lo or clauses.kinds[cue - 1] in kinds("comma contrast") or clauses.next(cue)
    return Walk(clauses, cue, rule).mentions() if opens else []


def _order(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """To "call the office for fever" is a precaution, and to "return in a week for acne" an appointment."""
    found = ORDERED.match(clauses.kinds, cue + 1, clauses.hi)
    told = cue == clauses.lo or clauses.kinds[cue - 1] in kinds(
        "to order and or comma copula cue close number"
    )
    if not (found and told):
        return []
    reached = Walk(clauses, found.end() - 1, rule).mentions()
    return [mention for mention in reached if not is_known(clauses.scan, mention, cue)]


def _next(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    if _is_answer(clauses, cue):
        return clauses.back(cue, whole_list=False)
    return clauses.next(cue) or _turn_back(clauses, cue)


def _answer(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    return clauses.back(cue, whole_list=False) if _is_answer(clauses, cue) else []


def _prefix(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    return [clauses.at[cue + 1]] if cue + 1 in clauses.at else []


def _back(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    scan = clauses.scan
    if clauses.kinds[cue + 1] == KINDS["colon"]:  # "Not present: fever, rash"
        return Walk(clauses, cue, replace(rule, scope="list")).mentions()
    earlier = [scan.entry(i) for i in range(max(clauses.lo, cue - 8), cue)]
    denied = any(entry.cue and entry.cue.value == "no" for entry in earlier[-2:])
    if rule.value == "previous" and (denied or any(entry.value == "until" for entry in earlier)):
        return []  # "has not resolved", "until the swelling is gone"
    aside = clauses.kinds[cue - 1] == KINDS["comma"] and not clauses.next(cue)  # "hyponatremia, resolved"
    before = (
        clauses.back(cue - 1, whole_list=False) if aside else clauses.back(_before_relative(clauses, cue))
    )
    return before if before and clauses.kinds[cue - 1] == KINDS["copula"] else clauses.next(cue) or before


def _last(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    reached = clauses.back(cue)
    return reached if reached and reached[0].last >= cue else []


def _both(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    before = clauses.back(cue - (clauses.kinds[cue - 1] == KINDS["comma"]), whole_list=False)
    return before + Walk(clauses, cue, rule).mentions()


def _around(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    before, after = clauses.around(cue, cue + 1)
    ahead = clauses.kinds[cue + 1] in kinds("with report verb copula carrier cue") or cue + 1 in clauses.at
    reached = after if after and (ahead or not before) else before
    return [mention for mention in reached if mention.value("certainty") != "hypothetical"]


REACH: dict[str, Callable[[Clauses, int, CueRule], list[Mention]]] = {
    "list": _list, "phrase": _list, "verb": _verb, "able": _verb, "opening": _opening, "order": _order,
    "next": _next, "prefix": _prefix, "answer": _answer, "sign": signed,
    "back": _back, "last": _last, "both": _both, "around": _around, "person": owned,
}  # fmt: skip
