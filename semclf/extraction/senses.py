"""Decides whether a form with two senses, such as ALL, PE, cold or drinks, names the problem."""

from semclf.extraction.grammar import KINDS, SEPARATORS, kinds, pattern
from semclf.extraction.scan import Scan

INTRODUCED = pattern(
    "(cue | report | degree | course | change | some | onset) (article | of | with | colon)? $"
)
LED = pattern(
    "(with | shield | span | of | cause | article | colon | dash | verb | carrier | copula | to | region | open) $"
)
LISTED_AFTER = pattern("problem close? (comma | and | or | slash){1,2} $")
LISTED_BEFORE = pattern("(comma | and | or | slash){1,2} problem")
NUMBERED = pattern("(dash | symbol | number close?)? $")
ENDS_PHRASE = SEPARATORS + kinds(
    "contrast open close with cause preposition which cue span onset dash adverb lately"
)
USED = pattern("(frequency | about* (number | article dose) | cue)")
COUNTED = pattern("(number | article | dose of) (about | word)? $")
FUNCTION_WORDS = kinds("article preposition with some adverb copula pronoun to of per span unit")


def is_problem(scan: Scan, i: int, lo: int, hi: int) -> bool:
    entry, classes, written = scan.entry(i), scan.kinds, scan.words(i)
    window = max(lo, i - 4)
    following = classes[i + 1] if i + 1 < hi else ""
    if following in (KINDS["colon"], KINDS["number"]) and entry.needs == "capitals":
        return False  # a header or a reading: "PE: ", "RA 12"
    closed = not following or following in ENDS_PHRASE or following == KINDS["copula"]
    listed = LISTED_AFTER.search(classes, window, i) or LISTED_BEFORE.match(classes, i + 1, hi)
    introduced = INTRODUCED.search(classes, window, i) or (i > lo and scan.entry(i - 1).cue)
    if entry.needs == "capitals":
        if written.istitle() and scan.text.startswith((".", " ."), scan.ends[i]) and i + 1 < hi:
            return False  # Ms. or Mr.
        around = scan.text[max(0, scan.starts[i] - 60) : scan.ends[i] + 60]
        if written.removesuffix("s").isupper() and written != written.title() and not around.isupper():
            led = LED.search(classes, window, i) or NUMBERED.match(classes, lo, i)
            return bool(introduced or listed or (closed and (led or len(written) > 2)))
        if entry.kind in FUNCTION_WORDS and not written.isupper():
            return False
        return bool(closed and (introduced or (listed and entry.kind not in FUNCTION_WORDS)))
    if closed and (introduced or listed):
        return True
    led_in = i > lo and (classes[i - 1] in kinds("place with") or scan.words(i - 1).lower() == "a")
    return bool((closed and led_in) or (introduced and listed))


def is_habit(scan: Scan, i: int, lo: int, hi: int, in_company: bool) -> bool:
    """`in_company`: the section or the sentence is about habits."""
    classes, window = scan.kinds, max(lo, i - 4)
    if classes[i] == KINDS["rate"]:  # "2 ppd", and not a PPD skin test
        return bool(COUNTED.search(classes, window, i)) and not scan.words(i - 1, i + 1).lower().endswith(
            "a ppd"
        )
    following = classes[i + 1] if i + 1 < hi else ""
    if following == KINDS["harmless"]:
        return False
    if in_company or (following in kinds("colon cue") and following and i == lo):
        return True
    closed = not following or following in SEPARATORS + kinds("contrast colon")
    cued = any(scan.entry(j).cue for j in range(max(lo, i - 2), i))
    verb = classes[i] == KINDS["verb"] or (i > lo and classes[i - 1] in kinds("copula pronoun"))
    return bool((closed and cued) or ((verb or cued) and USED.match(classes, i + 1, hi)))
