"""Decides which names in a sentence stand for a drug, and not for a test or a metal."""

from collections.abc import Sequence

from semclf.extraction.interventions.names import is_short_form, name_at
from semclf.extraction.interventions.states import DraftMention
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.medications.grammar import COUNT, kinds, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Section

LISTS = "medications", "allergies"
"""The sections in which a word such as "iron" is a drug."""
SALT, SALTS = kinds("salt"), pattern("salt{1,4}")
"""A mention takes in its salt, and letters such as XL."""
TESTED = pattern(
    """close? ([colon dash copula of preposition about]{0,3} number ([comma dash]? number)?)? assay
       | ([and or slash comma] [problem word]){1,2} assay"""
)
"""As in "digoxin level", "insulin resistance" and "lithium 1.2 mEq/L"."""
SAMPLED = pattern(
    "(specimen | panel ([comma and]{1,2} | [^ ahead either near with comma contrast cause]{1,4})) $"
)
"""As in "serum lithium", "CBC and vitamin D" and "drug screen was positive for morphine"."""
OF_TESTS, TEST_WITHIN = pattern("[assay specimen panel]"), 13
"""Both of those need one of these, within so many phrases of the name."""
DOSED = pattern(
    f"""[salt form route open colon dash]{{0,3}} {COUNT} [strength form often route]
        | salt{{0,2}} [form route often needed dosed]"""
)
ORDERED = pattern(
    "(([ahead either] | (?<! [verb participle gerund]) near) article? | strength of? | route | dosed of) $"
)
NO_DRUG = pattern("word | [colon dash copula of about]{0,2} [number high low]")
"""What shows that a word such as "iron" is no drug: another noun, or a result."""
JOINED = pattern("[comma and or slash with]{1,2} $")


def find_drugs(
    scan: Scan, heads: Sequence[int], section: Section | None, lexicon: Lexicon
) -> list[DraftMention]:
    """The drugs among the heads of one sentence."""
    found: list[DraftMention] = []
    test: DraftMention | None = None
    in_list = section is not None and section.name in LISTS
    tests_near = OF_TESTS.search(scan.kinds, max(0, heads[0] - TEST_WITHIN), heads[-1] + TEST_WITHIN)
    for head in heads:
        entry = scan.entry(head)
        salts = scan.kinds[head + 1] == SALT and SALTS.match(scan.kinds, head + 1)
        draft = DraftMention(
            name_at(scan, head, entry), entry.problem, head, salts.end() if salts else head + 1
        )
        before = found[-1] if found else None
        if before and before.last == head and _absorbs(before, draft, entry.needs, lexicon):
            continue
        if tests_near and _is_test(scan, draft, test):
            test = draft
        elif entry.needs in ("", "ending") or _is_drug(
            scan, draft, entry.needs, in_list or _follows(scan, before, draft), lexicon
        ):
            found.append(draft)
    return found


def is_ordered(scan: Scan, head: int) -> bool:
    """Whether the words before show a drug: "takes", "20 mg of", "oral"."""
    return bool(ORDERED.search(scan.kinds, max(head - 2, 0), head))


def _follows(scan: Scan, before: DraftMention | None, draft: DraftMention) -> bool:
    """Whether they are neighbours in a list."""
    return bool(before and JOINED.match(scan.kinds, before.last, draft.first))


def _is_test(scan: Scan, draft: DraftMention, last_test: DraftMention | None) -> bool:
    kinds = scan.kinds
    if TESTED.match(kinds, draft.last):
        return True
    among_tests = SAMPLED.search(kinds, max(draft.first - 5, 0), draft.first) or _follows(
        scan, last_test, draft
    )
    return bool(among_tests) and not DOSED.match(kinds, draft.last)


def _absorbs(before: DraftMention, draft: DraftMention, needs: str, lexicon: Lexicon) -> bool:
    """Joins two names that touch, if one only says more of the other: "losartan potassium", "NPH insulin"."""
    lineage = (before.concept, *lexicon.ancestors(before.concept)) if before.concept else ()
    if draft.concept and before.concept in lexicon.ancestors(draft.concept):
        before.name, before.concept = draft.name, draft.concept
    elif needs != "context" and draft.concept not in lineage:
        return False
    before.last = draft.last
    return True


def _is_drug(scan: Scan, draft: DraftMention, needs: str, listed: bool, lexicon: Lexicon) -> bool:
    """Of an ambiguous name. Marked with `@` it needs a dose or a form, and with `?` less will do."""
    if needs == "capitals" and not is_short_form(scan, draft.first):
        return False
    following = scan.entry(draft.last).problem  # "iron supplements"
    if (following and following in lexicon.ancestors(draft.name)) or DOSED.match(scan.kinds, draft.last):
        return True
    if needs == "place" or NO_DRUG.match(scan.kinds, draft.last):
        return False
    return listed or draft.last > draft.first + 1 or is_ordered(scan, draft.first)
