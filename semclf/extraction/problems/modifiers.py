"""Gives a head the places, sides and degrees that stand around it."""

from semclf.extraction.scan.grammar import KINDS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan
from semclf.notes import Modifier

REACH = 9
"""The most phrases that may describe a head on one side."""
NAMES = {KINDS[name]: name for name in ("region", "degree", "course", "frequency", "change")}
NAMES |= {KINDS["place"]: "bodyloc", KINDS["high"]: "change", KINDS["low"]: "change"}
PLACE, COLON = kinds("place colon")
JOINS = kinds("and or slash")

SITE = "((region slash? | number | ordinal){0,3} place{1,3})"
BEFORE = pattern(
    f"""([degree course change high low frequency region place] | {SITE} word
         | (?<=region) (and | slash) (?=region) | (?<=degree) to (?=degree)){{1,6}} $"""
)
PREDICATE = pattern(
    f"""{SITE} (word | measure)? (colon | [adverb cue]{{0,2}} copula{{1,2}} | word (?=degree))
        [adverb cue degree]{{0,3}} $"""
)
AFTER = pattern(
    f"""(carrier? [of preposition to] article? (word | participle)?? | comma (?=region) | dash | )
        {SITE} ((of | comma | comma? and | slash) article? {SITE}){{0,3}} (?! [place problem measure colon])
      | comma? region (?! region{{0,3}} [place problem word measure])"""
)
SHARED = pattern(f"({SITE} comma){{0,2}} {SITE} comma? [and or slash] $")
ENDS_BEFORE = "".join(NAMES) + kinds("word copula adverb cue colon")
BEGINS_AFTER = kinds("of preposition to carrier comma dash region place number")


def describe(scan: Scan, mention: DraftFinding, free: int, hi: int) -> bool:
    """Widens the mention between `free` and `hi`, and tells whether it now has a place."""
    classes, head = scan.kinds, mention.head
    if head > free and classes[head - 1] in ENDS_BEFORE:
        window = max(free, head - REACH)
        found = BEFORE.search(classes, window, head)
        if not found or PLACE not in found[0]:
            found = PREDICATE.search(classes, window, head) or found
        if found:
            mention.first = found.start()
    placed = PLACE in classes[mention.first : head]
    if classes[head + 1] in BEGINS_AFTER and (found := AFTER.match(classes, head + 1, hi)):
        mention.last = found.end()
    modify(scan, mention, range(mention.first, mention.last))
    if mention.first < head and (colon := classes.find(COLON, mention.first, head)) >= 0:
        mention.first = head if classes[colon + 1] == KINDS["cue"] else colon + 1  # "Abdomen: tender"
    elif mention.first > free and classes[mention.first - 1] in JOINS:
        _share(scan, mention, free, placed)
    return placed or PLACE in classes[head + 1 : mention.last]


def modify(scan: Scan, mention: DraftFinding, phrases: range) -> None:
    """Takes the modifiers among these phrases. With its place, a problem may be a concept of its own."""
    classes, problem, places = scan.kinds, mention.problem, []
    for i in phrases:
        if (
            i != mention.head
            and classes[i] in NAMES
            and (modifier := scan.modifier(NAMES[classes[i]], i)).value
        ):
            mention.modifiers.append(modifier)
            if classes[i] == PLACE:
                places.append(modifier.value)
    # Of places that stand side by side, the last is the one meant: "axillary lymph node".
    one_site = len(places) == 1 or (len(places) == 2 and PLACE * 2 in classes[phrases.start : phrases.stop])
    if one_site and (whole := scan.scanner.knowledge.placed.get(problem.name, {}).get(places[-1])):
        mention.problem = scan.scanner.problems[whole]
    elif problem.place and problem.place not in places:
        start, end = scan.starts[mention.head], scan.ends[mention.head]
        mention.modifiers.append(Modifier("bodyloc", problem.place, start, end))


def _share(scan: Scan, mention: DraftFinding, free: int, placed: bool) -> None:
    """Gives the head to the places that are listed before its own: "abdominal or chest pain"."""
    classes, head = scan.kinds, mention.head
    found = SHARED.search(classes, max(free, mention.first - REACH), mention.first)
    if not found:
        return
    if found.start() > free and classes[found.start() - 1] in kinds("preposition to article verb participle"):
        return  # "fell on his knee and wrist pain"
    bare = (
        scan.scanner.problems[scan.entry(head).problem] if placed else scan.scanner.head_of(scan.words(head))
    )
    if bare:
        for site in pattern(SITE).finditer(classes, *found.span()):
            twin = DraftFinding(bare, site.start(), head, mention.last)
            modify(scan, twin, range(*site.span()))
            mention.twins += (twin,)
