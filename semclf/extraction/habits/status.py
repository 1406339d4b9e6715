"""Whether a habit goes on, where no cue says so outright: "smoking again", "none in years"."""

from msgspec.structs import replace

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.precedence import say
from semclf.extraction.habits.words import is_bare
from semclf.extraction.scan.grammar import KINDS, pattern
from semclf.extraction.scan.phrases import DraftFinding
from semclf.notes import Modifier

AGES = pattern(
    """[cause preposition] [article age word of about]{0,3} [number year] [to span dash and] about?
       [number year] (?! [dose rate unit problem per slash])"""
)
ELIDED = pattern(
    """((?P<contrast> contrast) | comma | and) article? (?P<pronoun> pronoun{1,2})?
       (?P<rest> [copula cue adverb]{1,4}) symbol? $"""
)
WHEN = "ago", "date", "age"


def read_sequel(clauses: Clauses, mention: DraftFinding) -> None:
    """One who is "smoking again" smokes now, and one who "smoked from 16 to 40" has stopped."""
    scan, after = clauses.scan, mention.last
    if mention.value("status") == "history" and (ages := AGES.match(clauses.kinds, after, clauses.hi)):
        mention.said["status"] = "previous", scan.starts[after], scan.ends[ages.end() - 1]
    doubt, start, end = mention.said.get("certainty", ("", 0, 0))
    taught = doubt == "hypothetical" and scan.any_has(scan.phrases_at(start, end), "teaches")
    if taught and scan.any_has(range(mention.first, after), "cessation"):  # only a smoker is taught to quit
        mention.said |= {"certainty": ("high", start, end), "status": ("now", start, end)}
    again = after + (clauses.kinds[after] == KINDS["frequency"])
    if scan.has(again, "again") and not mention.said.keys() & {"certainty", "change"}:
        mention.said["status"] = "now", scan.starts[again], scan.ends[again]


def read_denial(clauses: Clauses, mention: DraftFinding) -> None:
    """Some denials tell of a habit: "not ready to quit", "no longer drinks", "no cigarette in ten years"."""
    scan, said = clauses.scan, mention.said
    if mention.value("status") == "now":
        said.pop("change", None)
    if mention.value("certainty") != "no":
        return
    _, start, end = said["certainty"]
    if is_bare(scan, mention) and mention.value("status") in ("now", "previous"):
        mention.said = {"certainty": ("high", start, end), "status": ("now", start, end)}
        return
    never = scan.any_has(scan.phrases_at(start, end), "never")
    rates = (m for m in mention.modifiers if "/" in (m.unit or ""))
    limited = any(scan.has(scan.phrases_at(rate.start, rate.end).start - 1, "exceeds") for rate in rates)
    if limited or (not never and "change" not in said and scan.has(mention.last, "much")):
        del said["certainty"]  # "does not smoke much", or "more than five cigarettes a day"
        return
    if "change" in said and start != said["change"][1] < scan.starts[mention.head]:
        del said["change"]  # "denies former smoking"
    spans = [m for m in mention.modifiers if m.name == "duration" and (m.start > start or start - m.end < 2)]
    since = KINDS["onset"] in clauses.kinds[mention.last : min(clauses.hi, mention.last + 2)]
    if scan.has(mention.last, "again") or ((spans or since or "change" in said) and not never):
        for field, value in ("certainty", "high"), ("status", "previous"), ("change", "stopped"):
            said[field] = value, start, end
        count_since(mention, spans)


def count_since(mention: DraftFinding, spans: list[Modifier]) -> None:
    if not any(modifier.name in WHEN for modifier in mention.modifiers):
        mention.modifiers = [replace(m, name="ago") if m in spans else m for m in mention.modifiers]


def elided(clauses: Clauses, before: DraftFinding) -> list[DraftFinding]:
    """The finding in a last clause with no verb: "her son smokes but she does not", "but used to"."""
    scan = clauses.scan
    found = ELIDED.search(clauses.kinds, max(before.last, clauses.hi - 8), clauses.hi)
    if not found or not (found["pronoun"] if before.value("subject") else found["contrast"]):
        return []
    first, last = found.span("rest")
    own = DraftFinding(before.problem, first, first, last)
    for cue in range(first, last):
        say(scan, own, cue)
    unclear = is_bare(scan, before) and own.value("certainty")  # "was told to quit but has not"
    contrary = before.value("subject") and before.value("certainty") == "no"  # "he does not, but she does"
    return [own] if (own.said or contrary) and not unclear and not own.value("subject") else []
