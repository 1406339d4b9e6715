"""Decides whether a form with two senses, such as ALL, PE or cold, names the problem."""

import re

from semclf.extraction.scan.grammar import KINDS, SEPARATORS, kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Scan

INTRODUCED = pattern("[cue report] [article of with colon carrier adverb word place]{0,3} $")
LED = pattern("[with shield span of cause article colon dash verb open symbol close comma] $")
LISTED_AFTER = pattern("problem close? [comma and or slash]{1,2} article? $")
LISTED_BEFORE = pattern("[comma and or slash]{1,2} problem")
NUMBERED = pattern("(dash | symbol | number close?)? $")
ENDS_PHRASE = SEPARATORS + kinds(
    """contrast open close with cause preposition which cue question ticked unticked span onset dash adverb
    lately copula carrier verb"""
)
AFTER_A_NOUN = kinds("article pronoun to")
SAID_OF_SOMEONE = pattern("(^ | pronoun) [copula carrier gerund adverb degree]{1,3} $")
READ_OFF = pattern("colon | (and [word pronoun])? number")
SURNAME = pattern("symbol? end word")
NAME_FOLLOWS = re.compile(r"\. [A-Z]")
PROBLEM, COLON, ARTICLE = kinds("problem colon article")


def is_problem(scan: Scan, mention: DraftFinding, lo: int, hi: int, surgical: bool) -> bool:
    """`surgical`: in an account of a procedure, an aspiration or a dissection is the surgeon's."""
    classes, head, first, last = scan.kinds, mention.head, mention.first, mention.last
    window, written = max(lo, first - 4), scan.words(head)
    closed = last == hi or classes[last] in ENDS_PHRASE
    described = last - first > 1
    cued = (first > lo and scan.entry(first - 1).cue) or INTRODUCED.search(classes, window, first)
    listed = LISTED_AFTER.search(classes, window, first) or LISTED_BEFORE.match(classes, last, hi)
    if scan.has(head, "weighs"):
        return scan.any_has(range(head + 2, min(hi, head + 6)), "weight")
    if scan.entry(head).needs == "context":
        if surgical or classes[head] != PROBLEM:
            felt = described or (SAID_OF_SOMEONE.search(classes, window, first) and scan.has(head, "mood"))
            return bool(closed and (cued or (felt and not surgical)))
        closed = closed or (
            classes[first - 1] == ARTICLE and classes[last] in AFTER_A_NOUN
        )  # "a cold all week"
        everyday = scan.has(first - 1, "definite") and not scan.has(head, "stays-a-problem")  # "the cold"
        acted = first > lo and (everyday or classes[first - 1] in kinds("to pronoun"))
        return bool((closed or classes[last] == COLON) and (cued or listed or described or not acted))

    if READ_OFF.match(classes, head + 1, hi):
        return False  # a header or a reading: "PE:", "RA 12", "HF and HE 4/5"
    if classes[last] == KINDS["copula"] and scan.has(last + 1, "healthy"):
        return False  # "CVA is benign"
    around = scan.text[max(0, scan.starts[head] - 60) : scan.ends[head] + 60]
    opens = NUMBERED.match(classes, lo, first)
    if written.removesuffix("s").isupper() and not written.istitle() and not around.isupper():
        led = (
            described
            or opens
            or len(written) > 2
            or LED.search(classes, window, first)
            or scan.has(first - 1, "states")
        )
        return bool(listed or (cued and (closed or classes[first - 1] != KINDS["word"])) or (closed and led))
    # The case tells nothing.
    if classes[head] != PROBLEM:
        return bool(written.isupper() and cued and (last == hi or classes[last] in SEPARATORS))
    if scan.has(head, "title"):
        named = opens or (not (cued or listed or described) and SURNAME.match(classes, head + 1))
        if written.istitle() or (named and NAME_FOLLOWS.match(scan.text, scan.ends[head])):
            return False
    if written.istitle() and len(written) == 2:
        return False  # the symbol of an element
    return bool(closed and (cued or listed or described or opens or classes[first - 1] == KINDS["with"]))
