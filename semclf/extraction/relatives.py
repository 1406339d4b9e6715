"""A relative is the subject of what they have, and not of what they report or witness."""

from semclf.extraction.clauses import Clauses
from semclf.extraction.cues import CueRule
from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import Mention

ROLE = pattern(
    "(?P<role> [with span to per of verb participle gerund report preposition open dash])? article{0,3} $"
)
REPORTS = pattern("(and article? cue | adverb | copula | open word close | comma){0,4} (report | gerund)")
OWNS = pattern(
    """(and article? cue | adverb){0,3} ($ | [copula verb with dash colon who problem cue comma open number
        age place region course high low degree carrier dose onset participle month])"""
)
LEADING = kinds("report copula"), kinds("of copula"), kinds("verb with")
"""What may stand on each side of a subject: "says her son has", "has a sister with"."""
MOST_UNKNOWN = 3
"""Words between a relative and a first problem, beyond which the sentence is about something else."""


def owned(clauses: Clauses, cue: int, rule: CueRule) -> list[Mention]:
    classes = clauses.kinds
    following = classes[cue + 1 + classes.startswith(kinds("comma who"), cue + 1)]
    if REPORTS.match(classes, cue + 1, clauses.hi) or classes.endswith(kinds("pronoun and article"), 0, cue):
        return []  # "he and his wife" includes the patient
    if classes[cue - 1] == KINDS["number"] and clauses.scan.words(cue) == "MOM":
        return []  # a male of so many months
    if clauses.scan.words(cue).endswith(("'s", "’s")) and cue + 1 in clauses.at:
        return clauses.next(cue)
    found = ROLE.search(classes, max(clauses.lo, cue - 4), cue)
    if found and (role := found["role"]) and following != KINDS["who"]:
        if role in kinds("preposition open dash") and following not in kinds("dash colon copula"):
            placed = role != KINDS["preposition"] or clauses.scan.words(found.start()).lower() == "in"
            return clauses.back(found.start()) if placed else []  # "colon cancer in her father"
        leads = role in kinds("open dash") or role + following in LEADING
        if not leads:  # "lives with his mother", "told mom"
            return []
    return _ahead(clauses, cue) if OWNS.match(classes, cue + 1, clauses.hi) else []


def _ahead(clauses: Clauses, cue: int) -> list[Mention]:
    reached: list[Mention] = []
    unknown = 0
    for i in range(cue + 1, clauses.hi):
        entry = clauses.scan.entry(i)
        unknown += entry.kind in kinds("word participle gerund")
        if entry.kind in kinds("pronoun report") or entry.value == "hard":
            break
        if (entry.cue and entry.cue.scope == "person") or (unknown > MOST_UNKNOWN and not reached):
            break
        if i in clauses.at:
            reached.append(clauses.at[i])
    return reached
