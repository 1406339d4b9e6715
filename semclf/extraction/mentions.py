"""Builds mentions around head words: a problem with its place and degree, or a measure with its result."""

import re

from semclf.extraction.grammar import KINDS, kinds, pattern
from semclf.extraction.scan import ABNORMAL_RESULT, Mention, Problem, Scan
from semclf.extraction.senses import is_problem
from semclf.notes import Modifier

REACH = 9
"""The most phrases that may describe a head on one side. It bounds the work, not the scope of a cue."""
MODIFIER_OF = {
    KINDS[kind]: name
    for kind, name in {
        "place": "bodyloc", "region": "region", "degree": "degree", "course": "course", "frequency": "frequency",
        "change": "change", "high": "change", "low": "change",
    }.items()
}  # fmt: skip
PLACE, MEASURE, PROBLEM, COPULA = kinds("place measure problem copula")
SITE = "(?: (?: region slash? | number | ordinal ){0,3} place{1,3} )"
BEFORE = pattern(
    f"""(?: degree | course | change | high | low | frequency | region | place | {SITE} word
          | (?<=region) (?: and | slash ) (?=region) | (?<=degree) to (?=degree) ){{1,6}} $"""
)
PREDICATE = pattern(
    f"{SITE} (?: word | measure )? (?: colon | (?: adverb | cue ){{0,2}} copula{{1,2}} ) (?: adverb | cue | degree ){{0,3}} $"
)
SHARED = pattern(f"(?: {SITE} comma ){{0,2}} {SITE} comma? (?: and | or | slash ) $")
AFTER = pattern(
    f"""(?: carrier? (?: of | preposition | to ) article? (?: word | participle )?? | comma (?=region) | dash | )
        (?P<site> {SITE} (?: (?: of article? {SITE} ) | (?: comma | comma? and | slash ) article? {SITE} ){{0,3}} )
        (?! place | problem | measure | colon )
      | comma? region (?! region* (?: place | problem | word | measure ))"""
)
RESULT_BEFORE = pattern(
    "(?: degree | change )? (?P<result> high | low | abnormal ) (?: (?: of | preposition ) article? )? (?: word | place | region ){0,2} $"
)
RESULT_AFTER = pattern(
    "word? (?: colon | dash | (?: adverb | copula | cue | carrier | degree ){0,4} ) (?P<result> high | low | abnormal ) (?! place | problem | measure | word )"
)
DESCRIBES = "".join(MODIFIER_OF) + kinds("word copula adverb cue colon")
LOCATES = kinds("of preposition to carrier comma dash region place number")
INITIAL = re.compile(r"\b[^\W_]{1,2}\b(?<!or)(?<!OR)")
VAGUE = {
    "disease",
    "disorder",
    "syndrome",
    "symptom",
    "problem",
    "complaint",
    "illness",
    "exacerbation",
    "injury",
}
"""Heads that add nothing after another problem: "URI symptoms"."""


def compose(scan: Scan, heads: list[int], lo: int, hi: int) -> list[Mention]:
    """The mentions of the sentence whose phrases run from `lo` to before `hi`."""
    mentions: list[Mention] = []
    classes, problems, free = scan.kinds, scan.scanner.problems, lo
    for head in heads:
        if head < free:
            continue
        entry = scan.entries[scan.values[head]]
        mention = _result(scan, head, free, hi) if entry.kind == MEASURE else None
        if mention is None:
            if not entry.problem:
                continue
            problem = problems[entry.problem]
            if entry.needs == "ending":
                problem = problems.kind_of(entry.problem, scan.words(head).lower())
            elif mentions and head == free and problem.name in VAGUE:
                free = mentions[-1].last = head + 1
                continue
            mention = _initials(scan, head) if entry.others else Mention(problem, head, head, head + 1)
            placed = not (problem.habit or entry.others) and _describe(
                scan, mention, free, hi, entry.needs == "place"
            )
            if entry.needs == "place":
                # One subject may have several predicates: "the arm was swollen, red and hot".
                if not placed and not _continues(scan, mention, mentions, hi):
                    continue
            elif entry.needs in ("context", "capitals") and not problem.habit:
                firm = placed and entry.needs == "context" and classes[head + 1] != KINDS["word"]
                if not firm and not is_problem(scan, head, lo, hi):
                    continue
        mentions.append(mention)
        free = mention.last
    return mentions


def _initials(scan: Scan, head: int) -> Mention:
    entry = scan.entry(head)
    parts = INITIAL.finditer(scan.text, scan.starts[head], scan.ends[head])
    *twins, mention = (
        Mention(scan.scanner.problems[name], head, head, head + 1, span=part.span())
        for name, part in zip((entry.problem, *entry.others), parts, strict=False)
    )
    mention.twins = tuple(twins)
    return mention


def _describe(scan: Scan, mention: Mention, free: int, hi: int, weak: bool) -> bool:
    """Takes in the modifiers on both sides, and tells whether a place is among them."""
    classes, head = scan.kinds, mention.head
    window = max(free, head - REACH)
    if head > free and classes[head - 1] in DESCRIBES:
        found = BEFORE.search(classes, window, head)
        if not found or PLACE not in found[0]:
            found = PREDICATE.search(classes, window, head) or found
        if found:
            mention.first = found.start()
    placed = PLACE in classes[mention.first : head]
    if head + 1 < hi and classes[head + 1] in LOCATES and (found := AFTER.match(classes, head + 1, hi)):
        # "discharge to the floor of the mouth" aside, a weak head takes a place directly or by "of" or "in".
        if not (weak and classes[head + 1] in kinds("comma to")):
            mention.last = found.end()
    if mention.last - mention.first > 1:
        _modify(scan, mention, range(mention.first, mention.last))
    elif mention.problem.place:
        mention.modifiers.append(
            Modifier("bodyloc", mention.problem.place, scan.starts[head], scan.ends[head])
        )
    if mention.first > free and classes[mention.first - 1] in kinds("and or slash"):
        _share(scan, mention, free, placed)
    return placed or PLACE in classes[head + 1 : mention.last]


def _modify(scan: Scan, mention: Mention, phrases: range) -> None:
    classes, problem = scan.kinds, mention.problem
    mention.modifiers += [
        scan.modifier(MODIFIER_OF[classes[i]], i)
        for i in phrases
        if classes[i] in MODIFIER_OF and i != mention.head and scan.entry(i).value
    ]
    places = [modifier.value for modifier in mention.modifiers if modifier.name == "bodyloc"]
    wholes = scan.scanner.knowledge.placed.get(problem.name, {})
    if len(places) == 1 and places[0] in wholes:
        mention.problem = scan.scanner.problems[wholes[places[0]]]
    elif problem.place and problem.place not in places:
        mention.modifiers.append(
            Modifier("bodyloc", problem.place, scan.starts[mention.head], scan.ends[mention.head])
        )


def _share(scan: Scan, mention: Mention, free: int, placed: bool) -> None:
    """Gives the head to the places that are listed before its own: "abdominal or chest pain"."""
    entry, classes = scan.entry(mention.head), scan.kinds
    bare: Problem | None = scan.scanner.problems[entry.problem]
    if not placed:
        bare = scan.scanner.head_of(scan.words(mention.head))
    found = bare and SHARED.search(classes, max(free, mention.first - REACH), mention.first)
    if (
        not bare
        or not found
        or (
            found.start() > free
            and classes[found.start() - 1] in kinds("preposition to article verb participle")
        )
    ):
        return
    for site in pattern(SITE).finditer(classes, found.start(), found.end()):
        twin = Mention(bare, site.start(), mention.head, mention.last)
        _modify(scan, twin, range(*site.span()))
        mention.twins += (twin,)


def _continues(scan: Scan, mention: Mention, mentions: list[Mention], hi: int) -> bool:
    if not mentions or (
        mention.last < hi and scan.kinds[mention.last] not in kinds("comma and or contrast with")
    ):
        return False
    before = mentions[-1]
    if scan.kinds[before.last : mention.first] not in (
        kinds("comma"),
        kinds("and"),
        kinds("comma and"),
        kinds("or"),
    ):
        return False
    places = [m for m in before.modifiers if m.name == "bodyloc" and m.start != scan.starts[before.head]]
    mention.modifiers += places
    return bool(places)


def _result(scan: Scan, head: int, free: int, hi: int) -> Mention | None:
    classes = scan.kinds
    found = RESULT_BEFORE.search(classes, max(free, head - REACH), head) or RESULT_AFTER.match(
        classes, head + 1, hi
    )
    if not found:
        return None
    measure, direction = scan.entry(head).value, found["result"]
    high, low = scan.scanner.knowledge.results[measure]
    named, word = {KINDS["high"]: (high, "elevated"), KINDS["low"]: (low, "decreased")}.get(
        direction, ("", "abnormal")
    )
    problems = scan.scanner.problems
    problem = problems[named] if named else problems.kind_of(ABNORMAL_RESULT, f"{word} {measure.lower()}")
    mention = Mention(problem, min(head, found.start()), found.start("result"), max(head + 1, found.end()))
    mention.modifiers.append(scan.modifier("measure", head))
    _modify(scan, mention, range(mention.first, mention.last))
    return mention
