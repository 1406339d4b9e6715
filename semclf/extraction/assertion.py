"""Applies a sentence's cues to its mentions."""

from semclf.extraction.cues import CueRule
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import Mention
from semclf.extraction.scope import Clauses

STRONGER = {
    "no": ("moderate", "low", "high"),
    "hypothetical": ("moderate", "low", "high", "no"),
    "previous": ("history",),
    "now": ("unk",),
}
"""A value, and those that a cue behind the mention may not replace it with."""
PREDICATE = pattern(
    "(?: adverb | copula | carrier | lately )* (?: $ | comma | and | contrast | close | open | preposition | span | dash | which | symbol )"
)
CARRIED = pattern(
    "(?: adverb | copula | article | pronoun | to | cue )* (?: carrier | report | problem | degree | high | low | abnormal | place | dose )"
)
HAS = pattern("(?: adverb | pronoun )* copula")
TIMED = pattern("(?: (?: number | article | about ) unit word? | number slash number ) $")
OBJECT = pattern(
    "(?P<role> with | to | per | of | verb | participle | aspect | report | preposition | open | dash | colon )? article* $"
)
REPORTS = pattern(
    "(?: and article? cue | adverb | copula | open word close | comma ){0,4} (?: report | aspect )"
)
OWNS = pattern(
    "(?: and article? cue | adverb )* (?: $ | copula | verb | with | dash | colon | who | problem | cue | comma"
    " | open | number | age | place | region | course | high | low | degree | carrier | dose | onset )"
)
RELATIVE = pattern("comma? which (?: copula | adverb | onset | degree )* $")
ORDERED = pattern(
    "(?: article | word | to | or | order | pronoun | adverb | number | slash | place ){0,8} (?: span | with )"
)
HEDGES = "moderate", "low"
SIGNS = "+-?"


def say(mention: Mention, rule: CueRule, start: int, end: int, behind: bool = False) -> None:
    if not rule.only or mention.problem.is_a(rule.only):
        for field, value in rule.values:
            held = mention.said[field][0] if field in mention.said else ""
            if not ((behind or value == "unk") and value in STRONGER.get(held, ())):
                mention.said[field] = value, start, end


def apply_cues(clauses: Clauses, cues: list[int]) -> None:
    """A word's own cue comes first; then the others in order, so that the nearer has the last word."""
    scan = clauses.scan
    rules = [(cue, scan.entries[scan.values[cue]].cue) for cue in cues]
    for cue, rule in rules:
        if rule and rule.scope == "self" and cue in clauses.at:
            say(clauses.at[cue], rule, scan.starts[cue], scan.ends[cue])
    for cue, rule in rules:
        if rule and rule.scope != "self" and cue not in clauses.muted:
            for mention in REACH[rule.scope](clauses, cue, rule):
                if rule.values[0][1] in HEDGES and mention.head > cue and _is_known(clauses, mention):
                    continue
                say(mention, rule, scan.starts[cue], scan.ends[cue], behind=mention.head < cue)


def _is_known(clauses: Clauses, mention: Mention) -> bool:
    """In "possibly related to her lupus", the doubt is not about the lupus."""
    return clauses.scan.entry(mention.first - 1).value == "known"


def _answers(clauses: Clauses, cue: int) -> list[Mention]:
    """A cue with nothing after it turns back: "Fever: no", "drugs were denied", "effusion is not seen"."""
    classes = clauses.kinds
    if not PREDICATE.match(classes, cue + 1, clauses.hi):
        return []
    return clauses.back(cue, whole_list=classes[cue - 1] not in kinds("colon dash"))


def _is_answer(clauses: Clauses, cue: int) -> bool:
    """In "Fever: no Cough: yes", what follows the cue is the next question."""
    classes = clauses.kinds
    if cue - 2 < clauses.lo or classes[cue - 1] not in kinds("colon dash"):
        return False
    following = clauses.at.get(cue + 1)
    return bool(
        PREDICATE.match(classes, cue + 1, clauses.hi)
        or (following and classes[following.last] == classes[cue - 1])
    )


def _is_present_illness(clauses: Clauses, cue: int) -> bool:
    return bool(TIMED.search(clauses.kinds, max(clauses.lo, cue - 3), cue))


def _list(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    if _is_answer(clauses, cue):
        return clauses.back(cue, whole_list=False)
    if rule.values[0][1] == "history" and _is_present_illness(clauses, cue):
        # "A 3-day history of cough" is the present illness; "a 30-year history of smoking" is not.
        return [mention for mention in clauses.forward(cue, rule) if mention.problem.habit]
    if clauses.kinds[cue - 1] in kinds("copula adverb") and (reached := _answers(clauses, cue)):
        return reached
    return clauses.forward(cue, rule, rule.scope != "phrase") or _answers(clauses, cue)


def _verb(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """ "Not" denies a problem through "have" or "show", and not through "help" or "take"."""
    classes = clauses.kinds
    direct = cue + 1 in clauses.at or (cue + 2 in clauses.at and classes[cue + 1] == KINDS["word"])
    if direct or CARRIED.match(classes, cue + 1, clauses.hi) or HAS.match(classes, cue + 1, clauses.hi):
        if (
            classes[cue + 1] == KINDS["copula"]
            and classes[cue + 2] in kinds("participle aspect")
            and not direct
        ):
            return []
        return _list(clauses, cue, rule)
    return _answers(clauses, cue)


def _next(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    if _is_answer(clauses, cue):
        return clauses.back(cue, whole_list=False)
    return clauses.next(cue) or _answers(clauses, cue)


def _sign(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """A sign clings to its word: "-LOC", "?fracture", "fracture?". A dash that opens a line is a bullet."""
    scan = clauses.scan
    start, end = scan.starts[cue], scan.ends[cue]
    before, after = scan.text[start - 1 : start], scan.text[end : end + 1]
    if scan.text[start] in "+?":
        if before.isalnum() and not after.isalpha():
            return [] if clauses.kinds[cue + 1] == KINDS["cue"] else clauses.back(cue, whole_list=False)
    elif not after.isalpha() or before.isalnum() or before == "-":
        return []
    elif cue == clauses.lo or clauses.kinds[cue - 1] == KINDS["colon"]:
        signs = sum(scan.words(i) in SIGNS for i in range(cue + 1, min(clauses.hi, cue + 12)))
        if not signs and not (scan.words(cue + 1).isupper() and scan.text[start - 2 : start] == ". "):
            return []
    return clauses.next(cue)[:1]


def _opening(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """ "Should fever develop" is a condition, and "she should rest" is not."""
    opens = cue == clauses.lo or clauses.kinds[cue - 1] in kinds("comma contrast") or clauses.next(cue)
    return clauses.forward(cue, rule) if opens else []


def _order(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """ "Call the office for fever" is a precaution, and "return in a week for her acne" an appointment."""
    classes = clauses.kinds
    found = ORDERED.match(classes, cue + 1, clauses.hi)
    if not found or (
        cue > clauses.lo and classes[cue - 1] not in kinds("to order and or comma copula cue close number")
    ):
        return []
    return [mention for mention in clauses.forward(found.end() - 1, rule) if not _is_known(clauses, mention)]


def _back(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    if relative := RELATIVE.search(clauses.kinds, max(clauses.lo, cue - 5), cue):
        return clauses.back(relative.start())
    following = (
        clauses.next(cue) if clauses.kinds[cue - 1] != KINDS["copula"] or not clauses.back(cue) else []
    )
    return following or clauses.back(cue)


def _last(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """A noun behind its problem: "DVT prophylaxis"."""
    reached = clauses.back(cue)
    return reached if reached and reached[0].last >= cue else []


def _both(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    after = clauses.forward(cue, rule, whole_list=False)
    return clauses.back(cue - (clauses.kinds[cue - 1] == KINDS["comma"]), whole_list=False) + after


def _around(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    before, after = clauses.around(cue, cue + 1)
    ahead = clauses.kinds[cue + 1] in kinds("with report verb copula carrier cue") or cue + 1 in clauses.at
    reached = after if after and (ahead or not before) else before
    return [mention for mention in reached if mention.said.get("certainty", "-")[0] != "hypothetical"]


def _person(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    """A relative is the subject of what they have, and not of what they report or witness."""
    classes, hi = clauses.kinds, clauses.hi
    role = OBJECT.search(classes, max(clauses.lo, cue - 4), cue)["role"]  # type: ignore[index]
    if REPORTS.match(classes, cue + 1, hi):
        return []
    if role in tuple(kinds("preposition open dash")) and classes[cue + 1] not in kinds(
        "dash colon copula who"
    ):
        link = classes.rfind(role, 0, cue)
        return (
            clauses.back(link)
            if role != KINDS["preposition"] or clauses.scan.words(link).lower() == "in"
            else []
        )
    if role and role not in kinds("colon dash open report") and classes[cue + 1] != KINDS["who"]:
        if role not in kinds("verb") or classes[cue + 1] != KINDS["with"]:
            return []
    if not OWNS.match(classes, cue + 1, hi):
        return []
    reached, unknown = [], 0
    for i in range(cue + 1, hi):
        other = clauses.scan.entry(i).cue
        if classes[i] in kinds("pronoun report") or (other and other.scope == "person"):
            break
        unknown += classes[i] in kinds("word participle aspect")
        if unknown > 3 and not reached:
            break
        if i in clauses.at:
            reached.append(clauses.at[i])
    return reached


REACH = {
    "list": _list, "phrase": _list, "verb": _verb, "next": _next, "sign": _sign, "back": _back,
    "last": _last, "opening": _opening, "order": _order, "both": _both, "around": _around, "person": _person,
}  # fmt: skip
