"""A relative is the subject of what they have, and not of what they report or witness."""

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import Mention, Scan

ROLE = pattern(
    """(?P<role> [with span to per of verb participle gerund report preposition open dash])?
       [article number]{0,3} $"""
)
REPORTS = pattern(
    "(and article? cue | adverb | copula | open word close | comma){0,4} (report | gerund | order)"
)
PERCEIVES = pattern("[adverb copula cue]{0,3} carrier (?! to)")
OWNS = pattern(
    """(and article? cue | adverb | lately){0,3}
       ($ | [copula verb with dash colon who problem cue comma open number
             age place region course high low degree carrier dose onset participle month]
        | preposition article? [word place]{1,2} [copula verb problem])"""
)
JOINT = pattern("pronoun [and or] article $")
LEADING = kinds("report copula"), kinds("of copula"), kinds("verb with")
"""What may stand on each side of a subject: "says her son has", "has a sister with"."""
OPENS = pattern("article{0,2} cue")
SEXES = frozenset({"male", "female"})
MOST_UNKNOWN = 3
"""Words between a relative and a first problem, beyond which the sentence is about something else."""


def owned(clauses: Clauses, cue: int, rule: CueRule | None = None) -> list[Mention]:
    classes = clauses.kinds
    following = classes[cue + 1 + classes.startswith(kinds("comma who"), cue + 1)]
    if _reports(clauses, cue) or JOINT.search(classes, max(0, cue - 3), cue):
        return []  # "he and his wife" includes the patient
    if (
        classes[cue - 1] == KINDS["number"]
        and clauses.scan.has(cue, "age-and-sex")
        and clauses.scan.words(cue).isupper()
    ):
        return []  # a male of so many months
    if clauses.scan.words(cue).endswith(("'s", "’s")) and cue + 1 in clauses.at:
        return clauses.next(cue)
    found = ROLE.search(classes, max(clauses.lo, cue - 4), cue)
    if found and (role := found["role"]) and following != KINDS["who"]:
        if role in kinds("preposition open dash") and following not in kinds("dash colon copula"):
            placed = role != KINDS["preposition"] or clauses.scan.has(found.start(), "within")
            return clauses.back(found.start()) if placed else []  # "colon cancer in her father"
        leads = role in kinds("open dash") or role + following in LEADING
        leads |= following == KINDS["with"] and clauses.scan.has(cue - 1, "indefinite")
        if not leads:  # "lives with his mother", "told mom"
            return []
    if cue + 1 in clauses.at and clauses.at[cue + 1].problem.is_a("fall"):
        return [clauses.at[cue + 1]]  # in "her son fell on her, wrist sprain", the sprain is hers
    return _ahead(clauses, cue) if OWNS.match(classes, cue + 1, clauses.hi) else []


def _reports(clauses: Clauses, cue: int) -> bool:
    """As in "mom says" and "mom did not notice", but not "mom was found to have"."""
    found = PERCEIVES.match(clauses.kinds, cue + 1, clauses.hi)
    if found and clauses.scan.has(found.end() - 1, "perceives"):
        return True
    return bool(REPORTS.match(clauses.kinds, cue + 1, clauses.hi))


def antecedent(scan: Scan, sentence: int) -> int | None:
    """The relative whom a sentence's opening pronoun stands for.

    They must open the sentence before, and be dead or not of the patient's sex: "Her son is 30. He smokes."
    """
    first, last = scan.sentence(sentence - 1)
    found = OPENS.match(scan.kinds, first, last)
    sex = scan.entry(last + 1).tags & SEXES
    if not (found and sex and sex <= scan.entry(found.end() - 1).tags):
        return None
    dead = scan.any_has(range(first, last), "death") and scan.has(last + 2, "past")
    other_sex = scan.has(first, "possessive") and sex.isdisjoint(scan.entry(first).tags)
    return found.end() - 1 if dead or other_sex else None


def _ahead(clauses: Clauses, cue: int) -> list[Mention]:
    reached: list[Mention] = []
    unknown = 0
    for i in range(cue + 1, clauses.hi):
        entry = clauses.scan.entry(i)
        unknown += entry.kind in kinds("word participle gerund")
        if entry.kind in kinds("pronoun report") or "hard" in entry.tags:
            break
        if (entry.cue and entry.cue.scope == "person") or (unknown > MOST_UNKNOWN and not reached):
            break
        if i in clauses.at:
            reached.append(clauses.at[i])
    return reached
