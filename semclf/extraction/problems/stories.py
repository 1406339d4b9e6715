"""A date in the past also dates the story after it, as in "Had a biopsy in 2018. It showed a polyp"."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct

from semclf.extraction.assertion.context import Context
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.problems.sentences import ProblemSentence
from semclf.extraction.problems.timing import ACCIDENTS, is_mishap, is_onset, is_past, put_in_past
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Said, Scan
from semclf.notes import Modifier, Section

TIME = pattern("[year month ago age lately]")
NO_DAY = pattern(
    """[ago age lately month year] ((?<= [ago age lately]) | (?<= about month) | (?<= year)
       (?<! number month year) (?<! number comma year) (?<! slash number slash year))"""
)
"""A time that can be past in a note without a date."""
LAST_JOINT = pattern(".* [comma and contrast which who]")
AFTER_AUXILIARY = pattern("(?<= [copula verb to]) | (?<= copula [adverb cue])")
FINITE = kinds("copula verb")
PARTICIPLE, PRONOUN, SPAN = kinds("participle pronoun span")
INDEX = attrgetter("index")
LONGEST_STORY = 8
"""In sentences."""
RECALL = 100
"""Over how many names of problems "the accident" can stand for an earlier one."""
RECENT = 0.5
"""What follows an event of fewer years ago than this is more often the present illness than not."""


class PastTime(Struct, gc=False):
    """The last time that a sentence names. Its phrases run from `first` to before `last`."""

    sentence: int
    first: int
    last: int
    when: Modifier


def date_stories(context: Context, sentences: Sequence[ProblemSentence]) -> None:
    """Only the words of other sentences count, so it does not matter which problems are being read."""
    for time in _past_times(context) if sentences else ():
        recalling = _recalling(context.scan, time.sentence)
        reach = max([time.sentence + LONGEST_STORY, *recalling])
        first = bisect_left(sentences, time.sentence, key=INDEX)
        later = sentences[first : bisect_right(sentences, reach, key=INDEX)]
        story = _story(context, time) if later else ()
        for sentence in later if story or recalling else ():
            for mention in sentence.mentions:
                told = mention.head in story or (sentence.index in recalling and is_mishap(mention.problem))
                if told and not (_has_status(context, mention.said, sentence.section) or _is_apart(mention)):
                    put_in_past(mention, time.when)


def _times(scan: Scan, lo: int, hi: int) -> list[tuple[int, int, Modifier]]:
    found = quantities(scan, lo, hi) if TIME.search(scan.kinds, lo, hi) else ()
    return [(first, last, when) for first, last, (*_, when) in found if when.name in ("date", "ago", "age")]


def _past_times(context: Context) -> Iterator[PastTime]:
    """Those of sentences that have a verb in the past tense, outside the sections that are history anyway."""
    scan, hi = context.scan, 0
    while found := (TIME if scan.date else NO_DAY).search(scan.kinds, hi):
        sentence = bisect_right(scan.bounds, found.start()) - 1
        lo, hi = scan.sentence(sentence)
        told = PRONOUN + PARTICIPLE in scan.kinds[lo:hi] or scan.any_has(range(lo, hi), "past")
        if told and not _has_status(context, {}, context.section(scan.starts[lo])):
            for first, last, when in _times(scan, lo, hi)[-1:]:
                if is_past(scan, first, last, when) and scan.kinds[first] != SPAN:
                    yield PastTime(sentence, first, last, when)


def _has_status(context: Context, said: Said, section: Section | None) -> bool:
    return "status" in said or "status" in context.with_defaults({}, section)


def _is_apart(mention: DraftFinding) -> bool:
    """What may happen has no time, and a habit has its own."""
    return mention.value("certainty") == "hypothetical" or bool(mention.problem.habit)


def _recalling(scan: Scan, sentence: int) -> set[int]:
    """The sentences that speak of "the accident" or "the fall" of this one, until another is brought in."""
    lo, hi = scan.sentence(sentence)
    first, last = bisect_left(scan.heads, lo), bisect_left(scan.heads, hi)
    named = [scan.scanner.problems[name] for i in scan.heads[first:last] if (name := scan.entry(i).problem)]
    names = {name for one in named if any(map(one.is_a, ACCIDENTS)) for name in (one.name, *one.ancestors)}
    if not names or any(scan.entry(i).problem in names for i in scan.heads[max(0, first - RECALL) : first]):
        return set()
    again = (i for i in scan.heads[last : last + RECALL] if scan.entry(i).problem in names)
    return {bisect_right(scan.bounds, i) - 1 for i in takewhile(lambda i: scan.has(i - 1, "definite"), again)}


def _story(context: Context, time: PastTime) -> range:
    """The phrases after the time, for as long as the paragraph keeps to the past tense."""
    scan = context.scan
    lo, hi = scan.sentence(time.sentence)
    tenses = [tense for i in range(lo, time.last) if (tense := _tense(scan, i))]
    if tenses[-1:] == ["present"] or is_onset(scan, lo, time.first, time.last):
        return range(0)
    end = _told(scan, time.last, hi, bool(tenses))
    for sentence in range(time.sentence + 1, min(time.sentence + LONGEST_STORY, len(scan.bounds) - 1)):
        if end < hi or not _goes_on(context, time, sentence):
            break
        lo, hi = scan.sentence(sentence)
        end = _told(scan, lo, hi, False)
    return range(time.last, end)


def _tense(scan: Scan, i: int) -> str:
    """That of a finite verb. Other words have none."""
    kind = scan.kinds[i]
    past = scan.has(i, "past") or (kind == PARTICIPLE and scan.kinds[i - 1] == PRONOUN)
    if not (past or kind in FINITE) or AFTER_AUXILIARY.match(scan.kinds, i):
        return ""
    return "past" if past else "present"


def _told(scan: Scan, start: int, hi: int, past: bool) -> int:
    """Where the clauses in the past tense end. `past` says whether the one at `start` is known to be one."""
    for i in range(start, hi):
        tense, cue = _tense(scan, i), scan.entry(i).cue
        if scan.has(i, "arrives") or (cue and cue.value in ("now", "unk")):
            return start
        if tense == "present":
            joint = LAST_JOINT.match(scan.kinds, start, i) if past else None
            return joint.end() if joint else start
        past = past or bool(tense)
    return hi if past else start


def _goes_on(context: Context, time: PastTime, sentence: int) -> bool:
    """Whether the story reaches this sentence. The only time that it may name is a day soon after."""
    scan, when = context.scan, time.when
    lo, hi = scan.sentence(sentence)
    start = scan.starts[lo]
    if scan.text.count("\n", scan.ends[lo - 2], start) > 1 or context.section(start) != context.section(
        when.start
    ):
        return False
    if when.name == "ago" and (when.number or 0) < RECENT and not scan.any_has(range(lo, hi), "back-then"):
        return False
    return all(
        when.name == other.name == "date" and (other.number or 0) - (when.number or 0) in (0, 1)
        for _, _, other in _times(scan, lo, hi)
    )
