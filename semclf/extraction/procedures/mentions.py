"""Composes a procedure from its name and the words of place and manner: "open repair of the left wrist"."""

from collections.abc import Sequence

from semclf.extraction.interventions.names import is_short_form, name_at
from semclf.extraction.interventions.states import DraftMention
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.procedures.grammar import kinds, pattern
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Section

PREFIX = pattern("[region place manner] ([region place manner] | [and slash] (?= [region place])){0,5} $")
SUFFIX = pattern(
    """[generic manner]{0,3}
       (([of preposition near to] article? | comma)? [region manner]{0,3} place [place generic]{0,2}
            (?! problem | word)
        | [of preposition comma]? article? region (?= [end comma close]))?"""
)
VOUCHED = pattern("([ahead either near] article? word? | [region place manner voucher]) $")
RESULT = pattern(
    "(?<! word problem) ([copula colon]? [behind either] | (of article?)? region? place | generic)"
)
"""With this after it, or `VOUCHED` before it, a name such as "US" or "repair" is a procedure."""
JOINED = pattern("[comma and or]{1,2} $")
PLACE, THING, MISHAP = kinds("place thing mishap")
MODIFIERS = kinds("region place manner")
STATE_WORD = pattern("[ahead either behind generic]")
HISTORY = "past surgical history"
"""The section in which a word such as "repair" needs nothing else to vouch for it."""
LONGEST_PREFIX, MISHAP_REACH, LONGEST_SHORT_FORM = 6, 15, 3


def find_procedures(
    scan: Scan, heads: Sequence[int], section: Section | None, lexicon: Lexicon
) -> list[DraftMention]:
    """The procedures among the heads of one sentence."""
    found: list[DraftMention] = []
    in_history = section is not None and section.name == HISTORY
    mishaps = MISHAP in scan.kinds[max(0, heads[0] - MISHAP_REACH) : heads[-1] + MISHAP_REACH]
    for head in heads:
        after, entry = found[-1].last if found else 0, scan.entry(head)
        draft = DraftMention(name_at(scan, head, entry), entry.problem, *_extent(scan.kinds, head, after))
        if found and head == after and _says_more(entry, found[-1], lexicon):
            found[-1].last = draft.last
        elif section and scan.starts[head] < section.body and not lexicon.ancestors(draft.concept):
            continue  # the header "Imaging" tells of no study, as "EKG" does
        elif mishaps and _is_injury(scan, head, draft):
            continue
        elif _is_procedure(
            scan, head, draft, in_history or bool(found and JOINED.match(scan.kinds, after, head))
        ):
            found.append(draft)
    for draft in found:
        place = place_of(scan, draft)
        if place is not None and (whole := lexicon.lookup(f"{scan.entry(place).value} {draft.name}")):
            draft.name = draft.concept = whole.name  # "replacement of the hip" is a hip replacement
    return found


def place_of(scan: Scan, draft: DraftMention) -> int | None:
    """The phrase of its body part."""
    return found if (found := scan.kinds.find(PLACE, draft.first, draft.last)) >= 0 else None


def _extent(kinds: str, head: int, after: int) -> tuple[int, int]:
    """The phrases of a name with its words of place and manner. None lies before `after`."""
    prefix = kinds[head - 1] in MODIFIERS and PREFIX.search(kinds, max(after, head - LONGEST_PREFIX), head)
    suffix = SUFFIX.match(kinds, head + 1)
    return prefix.start() if prefix else head, suffix.end() if suffix else head + 1


def _says_more(entry: Entry, before: DraftMention, lexicon: Lexicon) -> bool:
    """Whether a name only says more of the one that it touches: "bypass surgery", "CT scan"."""
    return entry.needs == "place" or entry.problem in (before.name, *lexicon.ancestors(before.concept))


def _is_injury(scan: Scan, head: int, draft: DraftMention) -> bool:
    """Whether a mishap is told nearby, and no word such as "underwent" or "showed" makes it a procedure."""
    lo = max(0, head - MISHAP_REACH)
    near = scan.kinds[lo : head + MISHAP_REACH]
    if STATE_WORD.search(scan.kinds, max(0, draft.first - 2), draft.last + 2):
        return False
    if len(word := scan.words(head)) <= LONGEST_SHORT_FORM and (word.islower() or is_short_form(scan, head)):
        return False  # only a note that is all in capitals shortens words so far
    return any(kind == MISHAP and scan.entry(i).value == draft.concept for i, kind in enumerate(near, lo))


def _is_procedure(scan: Scan, head: int, draft: DraftMention, listed: bool) -> bool:
    """A "biopsy site" is none, and a name that is marked as ambiguous needs what its mark asks for."""
    needs = scan.entry(head).needs
    if scan.kinds[head + 1] == THING or (needs == "capitals" and not is_short_form(scan, head)):
        return False
    if needs in ("context", "capitals"):
        return listed or bool(
            VOUCHED.search(scan.kinds, max(0, head - 3), head) or RESULT.match(scan.kinds, head + 1)
        )
    return needs != "place" or place_of(scan, draft) is not None
