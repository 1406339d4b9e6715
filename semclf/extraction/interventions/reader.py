"""The steps that the readers of medications and of procedures have in common."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, Generic, TypeVar

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.headings import Headings
from semclf.extraction.interventions.states import BOUNDS, WORDS, DraftMention, States, StateVerdict, pattern
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.batches import NoteBatch
from semclf.extraction.scan.glossary import Glossary, Sources, chart_scanner
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Said, Scan, Scanner
from semclf.notes import ConceptKind, Cue, Medication, Procedure, Section

Intervention = TypeVar("Intervention", Medication, Procedure)
Fields = dict[str, Any]
"""The arguments of a mention that is being read. Its `cues` are still a list."""
ANSWER = pattern("[question colon dash]{1,2} governor $")
"""As in "Taking aspirin? No"."""
DENIAL_REACH = pattern(f"[^ {BOUNDS} {WORDS} near preposition span to of participle]{{0,30}} $")
"""What may lie between a shared denial and a mention. In "no fracture on x-ray", the x-ray was done."""


class InterventionReader(ABC, Generic[Intervention]):
    """Finds the mentions of each sentence, gives them a state and a subject, and has them described."""

    kind: ClassVar[ConceptKind]
    grammar: ClassVar[Grammar]
    states: ClassVar[States]

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    @abstractmethod
    def glossary(self) -> Glossary:
        """The names to compile, the user's among them."""

    def origins(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        """The concepts whose names a mention of these can begin from. With none, it can from any."""
        return concepts

    def heads(self, scan: Scan, context: Context) -> Sequence[int]:
        """The phrases that may be mentions, in order."""
        return scan.heads

    @abstractmethod
    def drafts(self, scan: Scan, heads: Iterable[int], section: Section | None) -> list[DraftMention]:
        """The mentions among the heads of one sentence."""

    def reach(self, scan: Scan, drafts: list[DraftMention], lo: int, hi: int) -> None:
        """Lets the state words of one sentence speak."""
        self.states.reach(scan, drafts, lo, hi)

    def is_settled(self, draft: DraftMention) -> bool:
        return draft.verdict is not None and draft.verdict.state != self.states.default

    def shared_verdict(self, scan: Scan, draft: DraftMention, said: Said) -> StateVerdict | None:
        """What the cues that problems have say, as in "Anticoagulants: no", where no state word does."""
        value, start, end = said.get("certainty", ("", 0, 0))
        if value != "no" or self.is_settled(draft):
            return None
        words = scan.phrases_at(start, end)
        if draft.verdict and not ANSWER.match(scan.kinds, draft.last, words.stop):
            return None
        between = (words.stop, draft.first) if words.start < draft.first else (draft.last, words.start)
        reaches = DENIAL_REACH.match(scan.kinds, *between)
        return StateVerdict("no", "", start, end) if reaches else None

    @abstractmethod
    def described(
        self, scan: Scan, drafts: list[DraftMention], begun: list[Fields], lo: int, hi: int
    ) -> Iterator[Intervention]:
        """The finished mentions of one sentence. `begun` holds the fields that both kinds have."""

    @cached_property
    def scanner(self) -> Scanner:
        scanner = chart_scanner(self.sources, self.kind, self.grammar, self.glossary, ["interventions/words"])
        self.states.check(scanner.knowledge.entries)
        return scanner

    @property
    def lexicon(self) -> Lexicon:
        return self.scanner.problems.lexicon

    def read(
        self, batch: NoteBatch, contexts: Sequence[Context], concepts: tuple[str, ...]
    ) -> list[tuple[Intervention, ...]]:
        scans = self.scanner.scan(batch, self.origins(concepts))
        return [self._in_note(scan, context, concepts) for scan, context in zip(scans, contexts, strict=True)]

    def _in_note(self, scan: Scan, context: Context, concepts: tuple[str, ...]) -> tuple[Intervention, ...]:
        if (concepts and not scan.leads) or not (heads := self.heads(scan, context)):
            return ()
        wanted = {bisect_right(scan.bounds, lead) - 1 for lead in scan.leads} if concepts else None
        found: list[Intervention] = []
        bounds, starts, ends = scan.bounds, scan.starts, scan.ends
        headings = Headings(scan, context.note, self.states)
        for sentence, own in groupby(heads, lambda head: bisect_right(bounds, head) - 1):
            if wanted and sentence not in wanted:
                continue
            lo, hi = scan.sentence(sentence)
            section = context.section(starts[lo])
            if not (drafts := self.drafts(scan, own, section)):
                continue
            self.reach(scan, drafts, lo, hi)
            spans = [(starts[draft.first], ends[draft.last - 1]) for draft in drafts]
            heading = None if all(draft.verdict for draft in drafts) else headings.verdict(sentence, section)
            settled = all(map(self.is_settled, drafts))
            saids = context.said_of(sentence, spans, "subject" if settled else "")
            begun = []
            for draft, span, said in zip(drafts, spans, saids, strict=True):
                draft.verdict = (said and self.shared_verdict(scan, draft, said)) or draft.verdict or heading
                begun.append(self._fields(scan.text, draft, span, said, sentence, section))
            found += self.described(scan, drafts, begun, lo, hi)
        return tuple([mention for mention in found if mention.is_a(*concepts)] if concepts else found)

    def _fields(
        self,
        text: str,
        draft: DraftMention,
        span: tuple[int, int],
        said: Said,
        sentence: int,
        section: Section | None,
    ) -> Fields:
        (start, end), verdict, concept = span, draft.verdict, draft.concept
        cues = [cue(text, "state", verdict.start, verdict.end)] if verdict else []
        if subject := said.get("subject"):
            cues.append(cue(text, "subject", *subject[1:]))
        lexicon, listed = self.lexicon, draft.name == concept
        ancestors: tuple[str, ...] = lexicon.ancestors(concept) if concept else ()
        return {
            "name": draft.name,
            "state": verdict.state if verdict else self.states.default,
            "subject": subject[0] if subject else "patient",
            "start": start,
            "end": end,
            "text": text[start:end],
            "sentence": sentence,
            "section": section and section.name,
            "ancestors": ancestors if listed or not concept else (concept, *ancestors),
            "codes": lexicon.concepts[concept].codes if listed else (),
            "cues": cues,
        }


def cue(text: str, field: str, start: int, end: int) -> Cue:
    return Cue(field, start, end, text[start:end])
