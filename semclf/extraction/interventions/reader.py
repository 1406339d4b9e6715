"""The steps that the readers of medications and of procedures have in common."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from semclf.extraction.assertion.context import ANY_SUBJECT, Context, Wanted
from semclf.extraction.interventions.headings import Headings
from semclf.extraction.interventions.states import BOUNDS, WORDS, DraftMention, States, StateVerdict, pattern
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.batches import NoteBatch
from semclf.extraction.scan.glossary import Glossary, Sources, chart_scanner
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Said, Scan, Scanner
from semclf.notes import Code, ConceptKind, Cue, Medication, Procedure, Section

Intervention = TypeVar("Intervention", Medication, Procedure)
ANSWER = pattern("[question colon dash]{1,2} governor $")
"""As in "Taking aspirin? No"."""
DENIAL_REACH = pattern(f"[^ {BOUNDS} {WORDS} near preposition span to of participle]{{0,30}} $")
"""What may lie between a shared denial and a mention. In "no fracture on x-ray", the x-ray was done."""
VERDICT = attrgetter("verdict")


class DraftSentence(Struct, gc=False):
    """A sentence on its way through the steps. Its phrases run from `lo` to before `hi`."""

    note: int
    scan: Scan
    context: Context
    headings: Headings
    index: int
    lo: int
    hi: int
    section: Section | None
    drafts: list[DraftMention]
    mentions: list[Any] = []
    """One for each draft."""


class InterventionReader(ABC, Generic[Intervention]):
    """Finds the mentions of each sentence, gives them a state and a subject, and has them described."""

    kind: ClassVar[ConceptKind]
    mention: type[Intervention]
    grammar: ClassVar[Grammar]
    sought: ClassVar[re.Pattern[str]]
    """A note without it has no mention."""
    states: ClassVar[States]
    heeded: ClassVar[Wanted] = ANY_SUBJECT | {("certainty", "no")}
    """What counts of all that the problems' cues can say."""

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
    def drafts(self, scan: Scan, heads: Sequence[int], section: Section | None) -> list[DraftMention]:
        """The mentions among the heads of one sentence."""

    def reach(self, sentence: DraftSentence) -> None:
        """Lets its state words speak."""
        self.states.reach(sentence.scan, sentence.drafts, sentence.lo, sentence.hi)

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
    def describe(self, sentence: DraftSentence) -> None:
        """Adds to its mentions the fields that only this kind has."""

    @cached_property
    def scanner(self) -> Scanner:
        scanner = chart_scanner(self.sources, self.kind, self.grammar, self.glossary, ["interventions/words"])
        self.states.check(scanner.knowledge.entries)
        return scanner

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.scanner.problems.lexicon

    def read(
        self, batch: NoteBatch, contexts: Sequence[Context], concepts: tuple[str, ...]
    ) -> list[tuple[Intervention, ...]]:
        """Each step takes the whole batch before the next begins, which keeps its code in the CPU's cache."""
        sentences: list[DraftSentence] = []
        for note, scan in self.scanner.scan_holding(self.sought, batch, self.origins(concepts)).items():
            if scan.leads or not concepts:
                sentences += self._sentences(note, scan, contexts[note], concepts)
        for step in self.reach, self._begin_mentions, self.describe:
            for sentence in sentences:
                step(sentence)
        found: list[list[Intervention]] = [[] for _ in contexts]
        for sentence in sentences:
            mentions = sentence.mentions
            found[sentence.note] += [m for m in mentions if m.is_a(*concepts)] if concepts else mentions
        return list(map(tuple, found))

    def _sentences(
        self, note: int, scan: Scan, context: Context, concepts: tuple[str, ...]
    ) -> list[DraftSentence]:
        """Those of one note that hold a mention."""
        found, headings, following = [], None, partial(bisect_right, scan.bounds)
        wanted = set(map(following, scan.leads)) if concepts else None
        for after, own in groupby(self.heads(scan, context), following):
            if not wanted or after in wanted:
                lo, hi = scan.sentence(after - 1)
                section = context.section(scan.starts[lo])
                if drafts := self.drafts(scan, list(own), section):
                    headings = headings or Headings(scan, context.note, self.states)
                    found.append(
                        DraftSentence(note, scan, context, headings, after - 1, lo, hi, section, drafts)
                    )
        return found

    def _begin_mentions(self, sentence: DraftSentence) -> None:
        """Settles the state and the subject, and makes mentions with the fields that both kinds have."""
        scan, drafts, index, section = sentence.scan, sentence.drafts, sentence.index, sentence.section
        text, spans, wanted, heading = scan.text, [], ANY_SUBJECT, None
        for draft in drafts:
            spans.append((scan.starts[draft.first], scan.ends[draft.last - 1]))
            if not self.is_settled(draft):
                wanted = self.heeded
        if not all(map(VERDICT, drafts)):
            heading = sentence.headings.verdict(index, section)
        saids = sentence.context.said_of(index, spans, wanted)
        for draft, (start, end), said in zip(drafts, spans, saids, strict=True):
            shared = self.shared_verdict(scan, draft, said) if said else None
            verdict = draft.verdict = shared or draft.verdict or heading
            state, subject = self.states.default, "patient"
            cues: tuple[Cue, ...] = ()
            if verdict:
                state, cues = verdict.state, (cue(text, "state", verdict.start, verdict.end),)
            if "subject" in said:
                subject, *words = said["subject"]
                cues += (cue(text, "subject", *words),)
            ancestors, codes = self._lineage(draft)
            sentence.mentions.append(
                self.mention(
                    draft.name, state, subject, start, end, text[start:end], index,  # type: ignore[arg-type]
                    section and section.name, ancestors, codes, cues=cues,  # type: ignore[arg-type]
                )
            )  # fmt: skip

    def _lineage(self, draft: DraftMention) -> tuple[tuple[str, ...], tuple[Code, ...]]:
        """Its ancestors and its codes."""
        lexicon, concept = self.lexicon, draft.concept
        if draft.name == concept:
            return lexicon.ancestors(concept), lexicon.concepts[concept].codes
        return (concept, *lexicon.ancestors(concept)) if concept else (), ()


def cue(text: str, field: str, start: int, end: int) -> Cue:
    return Cue(field, start, end, text[start:end])
