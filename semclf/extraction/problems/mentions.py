"""Builds mentions around head words: a problem with its modifiers, or a measure with its result."""

import re
from collections.abc import Mapping

from semclf.extraction.problems.modifiers import REACH, describe, modify
from semclf.extraction.problems.senses import is_problem
from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import ABNORMAL_RESULT, DraftFinding, Scan
from semclf.extraction.tables import shipped

RESULT = "(?P<result> high | low | abnormal)"
RESULT_BEFORE = pattern(
    f"[degree change]? {RESULT} ([of preposition] article?)? [word place region]{{0,2}} $"
)
RESULT_AFTER = pattern(
    f"""word? (colon | dash | comma (?=. $) | [adverb copula cue carrier degree]{{0,4}}) {RESULT}
        (?! [place problem measure word])"""
)
NEXT_PREDICATE = pattern("(comma and? | and | or) $")
INITIAL = re.compile(r"[^\W_]+")
VAGUE = {problem for (problem,) in shipped("lexicon/vague", "problem")}
MENTAL = "mental disorder"
MEASURE, HIGH, LOW = kinds("measure high low")


def compose(
    scan: Scan, heads: list[int], lo: int, hi: int, surgical: bool, defined: Mapping[str, str]
) -> list[DraftFinding]:
    """The mentions of the sentence whose phrases run from `lo` to before `hi`.

    `defined` holds the short forms that the note defines.
    """
    mentions: list[DraftFinding] = []
    problems, free = scan.scanner.problems, lo
    for head in heads:
        if head < free:
            continue
        entry = scan.entries[scan.values[head]]
        if entry.kind == MEASURE and (result := _result(scan, head, free, hi)):
            mention = result
        elif entry.others:
            mention = _initials(scan, head)
        elif not entry.problem or (surgical and "operative" in entry.tags):
            continue
        elif defined and (meant := defined.get(scan.words(head).lower())) is not None:
            if not meant:
                continue
            mention = DraftFinding(problems[meant], head, head, head + 1)
            describe(scan, mention, free, hi)
        elif entry.needs == "ending":
            mention = DraftFinding(
                problems.kind_of(entry.problem, scan.words(head).lower()), head, head, head + 1
            )
            describe(scan, mention, free, hi)
        elif mentions and head == free and entry.problem in VAGUE:
            mention = mentions.pop()
            mention.last = head + 1
        else:
            mention = DraftFinding(problems[entry.problem], head, head, head + 1)
            if not mention.problem.habit:
                placed = describe(scan, mention, free, hi)
                if entry.needs == "place":
                    if not (
                        _is_state(scan, mention, surgical)
                        if placed
                        else _continues(scan, mention, mentions, hi)
                    ):
                        continue
                elif (
                    placed
                    and mention.problem.is_a(MENTAL)
                    and scan.kinds[mention.first - 1] != KINDS["colon"]
                ):
                    continue  # "depression of the nasal bone"
                elif entry.needs and not is_problem(scan, mention, lo, hi, surgical):
                    continue
        mentions.append(mention)
        free = mention.last
    return mentions


def _is_state(scan: Scan, mention: DraftFinding, surgical: bool) -> bool:
    """A weak head with a place is a problem, but not in "discharge to the floor" or "the vein was cut"."""
    head = mention.head
    if mention.first == head:
        return scan.kinds[head + 1] not in kinds(
            "comma to preposition" if scan.has(head, "transitive") else "comma to"
        )
    return not (surgical and scan.kinds[head - 1] in kinds("copula adverb contrast"))


def _continues(scan: Scan, mention: DraftFinding, mentions: list[DraftFinding], hi: int) -> bool:
    """One place may have several predicates: "the arm was swollen, red and hot"."""
    closed = mention.last == hi or scan.kinds[mention.last] in kinds("comma and or contrast with")
    if not (closed and mentions and NEXT_PREDICATE.match(scan.kinds, mentions[-1].last, mention.first)):
        return False
    own = scan.starts[mentions[-1].head]
    places = [m for m in mentions[-1].modifiers if m.name == "bodyloc" and m.start != own]
    mention.modifiers += places
    return bool(places)


def _initials(scan: Scan, head: int) -> DraftFinding:
    entry = scan.entry(head)
    parts = list(INITIAL.finditer(scan.text, scan.starts[head], scan.ends[head]))
    if len(parts) > 1 + len(entry.others):  # a word joins them: "n and v"
        parts = parts[::2]
    *twins, mention = (
        DraftFinding(scan.scanner.problems[name], head, head, head + 1, span=part.span())
        for name, part in zip((entry.problem, *entry.others), parts, strict=False)
    )
    mention.twins = tuple(twins)
    return mention


def _result(scan: Scan, head: int, free: int, hi: int) -> DraftFinding | None:
    found = RESULT_BEFORE.search(scan.kinds, max(free, head - REACH), head)
    found = found or RESULT_AFTER.match(scan.kinds, head + 1, hi)
    if not found:
        return None
    measure, problems = scan.entry(head).value, scan.scanner.problems
    high, low = scan.scanner.knowledge.results[measure]
    named, word = {HIGH: (high, "elevated"), LOW: (low, "decreased")}.get(found["result"], ("", "abnormal"))
    problem = problems[named] if named else problems.kind_of(ABNORMAL_RESULT, f"{word} {measure.lower()}")
    mention = DraftFinding(
        problem, min(head, found.start()), found.start("result"), max(head + 1, found.end())
    )
    mention.modifiers.append(scan.modifier("measure", head))
    modify(scan, mention, range(mention.first, mention.last))
    return mention
