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
from semclf.notes import ConceptKind, Cue, Medication, Procedure, Section

Intervention = TypeVar("Intervention", Medication, Procedure)
ANSWER = pattern("[question colon dash]{1,2} governor $")
"""As in "Taking aspirin? No"."""
DENIAL_REACH = pattern(f"[^ {BOUNDS} {WORDS} near preposition span to of participle]{{0,30}} $")
"""What may lie between a shared denial and a mention. In "no fracture on x-ray", the x-ray was done."""


class DraftSentence(Struct, gc=False):
    """A sentence on its way through the steps. Its phrases run from `lo` to before `hi`."""

    note: int
    """The number of its note in the batch."""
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
    """The class of what it gives."""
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
        for step in self.reach, self._ask_cues, self.describe:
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
        found, headings = [], None
        number_at = partial(bisect_right, scan.bounds[1:])
        wanted = set(map(number_at, scan.leads)) if concepts else None
        for index, own in groupby(self.heads(scan, context), number_at):
            if not wanted or index in wanted:
                lo, hi = scan.sentence(index)
                section = context.section(scan.starts[lo])
                if drafts := self.drafts(scan, list(own), section):
                    headings = headings or Headings(scan, context.note, self.states)
                    found.append(DraftSentence(note, scan, context, headings, index, lo, hi, section, drafts))
        return found

    def _ask_cues(self, sentence: DraftSentence) -> None:
        """Lets the problems' cues and the line above speak, and then makes the mentions."""
        scan, spans, wanted, heading = sentence.scan, [], ANY_SUBJECT, None
        for draft in sentence.drafts:
            spans.append((scan.starts[draft.first], scan.ends[draft.last - 1]))
            if not self.is_settled(draft):
                wanted = self.heeded
        if not all(map(attrgetter("verdict"), sentence.drafts)):
            heading = sentence.headings.verdict(sentence.index, sentence.section)
        saids = sentence.context.said_of(sentence.index, spans, wanted)
        for draft, span, said in zip(sentence.drafts, spans, saids, strict=True):
            shared = self.shared_verdict(scan, draft, said) if said else None
            draft.verdict = shared or draft.verdict or heading
            sentence.mentions.append(self._begun(sentence, draft, span, said))

    def _begun(
        self, sentence: DraftSentence, draft: DraftMention, span: tuple[int, int], said: Said
    ) -> Intervention:
        """A mention with the fields that both kinds have."""
        text, section, lexicon = sentence.scan.text, sentence.section, self.lexicon
        verdict, concept = draft.verdict, draft.concept
        start, end = span
        cues: tuple[Cue, ...] = (cue(text, "state", verdict.start, verdict.end),) if verdict else ()
        if subject := said.get("subject"):
            cues += (cue(text, "subject", *subject[1:]),)
        ancestors: tuple[str, ...] = lexicon.ancestors(concept) if concept else ()
        codes = lexicon.concepts[concept].codes if draft.name == concept else ()
        if concept and draft.name != concept:
            ancestors = concept, *ancestors
        state: Any = verdict.state if verdict else self.states.default
        whose: Any = subject[0] if subject else "patient"
        return self.mention(
            draft.name, state, whose, start, end, text[start:end], sentence.index,
            section.name if section else None, ancestors, codes, cues=cues,
        )  # fmt: skip


def cue(text: str, field: str, start: int, end: int) -> Cue:
    return Cue(field, start, end, text[start:end])
