"""The scopes of words that are cues only in a certain frame: "should", "call", "think", "discussed"."""

from semclf.extraction.assertion.clauses import Clauses, is_known
from semclf.extraction.assertion.walk import Walk
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

ORDERED = pattern("[article word to or order pronoun adverb number slash place]{0,8} (span | with)")
CLAUSE = pattern(
    """which? [article pronoun word harmless measure problem]{1,3} adverb? [copula verb]{1,2}
       (some | carrier | cause)?"""
)
PLAIN_WORDS = pattern("[^ colon contrast open close dash slash symbol end ]{0,6}")


def opening(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """For "should": "should fever develop" is a condition, and "she should rest" is not."""
    opens = cue == clauses.lo or clauses.kinds[cue - 1] in kinds("comma contrast order")
    opens = opens or (clauses.scan.has(cue, "auxiliary") and bool(clauses.next(cue)))
    return Walk(clauses, cue, rule).mentions() if opens else []


def order(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """To "call the office for fever" is a precaution, and to "return in a week for acne" an appointment."""
    found = ORDERED.match(clauses.kinds, cue + 1, clauses.hi)
    told = cue == clauses.lo or clauses.kinds[cue - 1] in kinds(
        "to order and or comma copula cue close number"
    )
    if not (found and told):
        return []
    reached = Walk(clauses, found.end() - 1, rule).mentions()
    return [mention for mention in reached if not is_known(clauses.scan, mention, cue)]


def clause(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """As in "I think it is gout" and "none of the films showed a fracture"."""
    found = CLAUSE.match(clauses.kinds, cue + 1, clauses.hi)
    return clauses.next(found.end() - 1) if found else clauses.next(cue) if cue + 1 in clauses.at else []


def topic(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """To discuss "the signs of sepsis" is to teach, and to discuss "her gout" is not."""
    plain = PLAIN_WORDS.match(clauses.kinds, cue + 1)
    taught = plain and any(_is_lesson(clauses.scan, i) for i in range(*plain.span()))
    return Walk(clauses, cue, rule).mentions() if taught else []


def _is_lesson(scan: Scan, i: int) -> bool:
    about = scan.kinds[i + 1] == kinds("of") or scan.has(i + 1, "such")
    return (
        about
        and scan.has(i, "lesson")
        and not scan.any_has(range(i - 2 + scan.has(i - 1, "definite") * 2, i), "possessive")
    )


def workup(clauses: Clauses, cue: int, rule: CueRule) -> list[DraftFinding]:
    """One "worked up for lupus" may have it, and one "worked up for syncope" has had it."""
    if clauses.scan.any_has(range(max(clauses.lo, cue - 3), cue + 1), "result"):
        return []  # "a positive culture for pertussis"
    reached = Walk(clauses, cue, rule).mentions()
    return [mention for mention in reached if not mention.problem.is_symptom]
