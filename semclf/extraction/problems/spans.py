"""Brings in the entities of another tool: each span gets one finding, whether or not the lexicon knows it."""

from collections.abc import Sequence

import msgspec

from semclf.errors import RecordError
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.phrases import DraftFinding, Problem, Scan

Span = tuple[int, int]
NOUNS = kinds("word gerund carrier harmless")
NO_HEADS = kinds(
    "cue article pronoun copula adverb of to preposition with comma dash symbol open close colon"
)


def checked(spans: object, text: str) -> list[Span]:
    try:
        pairs = msgspec.convert(spans, list[Span])
    except msgspec.ValidationError:
        raise RecordError("the spans must be a list of [start, end] pairs of whole numbers") from None
    for start, end in pairs:
        if not 0 <= start < end <= len(text):
            raise RecordError(f"the span [{start}, {end}] does not lie in the note's {len(text)} characters")
    return pairs


def _names(scan: Scan, i: int, span: range) -> bool:
    """A word with two senses names the span's problem, but not where it only describes one: "odd feeling"."""
    entry = scan.entry(i)
    describes = entry.needs in ("context", "capitals") and i + 1 in span and scan.kinds[i + 1] in NOUNS
    return bool(entry.problem) and not describes


def adopt(scan: Scan, mentions: list[DraftFinding], spans: Sequence[range], hi: int) -> list[DraftFinding]:
    """The mention for each span. Those that the lexicon lacks are added to `mentions`."""
    heads = {mention.head: mention for mention in mentions}
    covering = {i: mention for mention in mentions for i in range(mention.first, mention.last)}
    adopted = []
    for whole in spans:
        phrases = range(whole.start, min(whole.stop, hi))
        head = next((i for i in phrases if i in heads), None)
        if head is None:
            head = next((i for i in phrases if _names(scan, i, phrases)), None)
        if head is None:
            head = next((i for i in phrases if scan.kinds[i] not in NO_HEADS), phrases[-1])
        if head not in heads and head in covering:
            head = covering[head].head
        elif head not in heads:
            entry = scan.entry(head)
            if _names(scan, head, phrases) and entry.needs != "ending":
                problem = scan.scanner.problems[entry.problem]
            else:
                problem = Problem(" ".join(scan.words(head, phrases.stop).lower().split()), ())
            last = next(
                (i for i in range(head + 1, phrases.stop) if scan.entry(i).cue or i in heads), phrases.stop
            )
            heads[head] = DraftFinding(problem, head, head, last)
        adopted.append(heads[head])
    mentions[:] = [heads[head] for head in sorted(heads)]
    return adopted
