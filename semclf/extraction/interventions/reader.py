"""The steps that the readers of medications and of procedures have in common."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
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
Fields = dict[str, Any]
"""The arguments of a mention that is being read. Its `cues` are still a list."""
ANSWER = pattern("[question colon dash]{1,2} governor $")
"""As in "Taking aspirin? No"."""
DENIAL_REACH = pattern(f"[^ {BOUNDS} {WORDS} near preposition span to of participle]{{0,30}} $")
"""What may lie between a shared denial and a mention. In "no fracture on x-ray", the x-ray was done."""


class DraftSentence(Struct, gc=False):
    """A sentence on its way through the steps. Its phrases run from `lo` to before `hi`."""

    scan: Scan
    context: Context
    headings: Headings
    index: int
    lo: int
    hi: int
    section: Section | None
    drafts: list[DraftMention]
    heading: StateVerdict | None = None
    """What the line above says of a mention that no word reaches."""
    begun: list[Fields] = []
    finished: list[Any] = []


class InterventionReader(ABC, Generic[Intervention]):
    """Finds the mentions of each sentence, gives them a state and a subject, and has them described."""

    kind: ClassVar[ConceptKind]
    grammar: ClassVar[Grammar]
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
        """Each step takes the whole batch before the next begins, which keeps its code in the CPU's cache."""
        scans = self.scanner.scan(batch, self.origins(concepts))
        by_note = [self._sentences(*pair, concepts) for pair in zip(scans, contexts, strict=True)]
        sentences = list(chain.from_iterable(by_note))
        for step in self._give_states, self._ask_cues, self._finish:
            for sentence in sentences:
                step(sentence)
        return [
            tuple([m for sentence in own for m in sentence.finished if not concepts or m.is_a(*concepts)])
            for own in by_note
        ]

    def _sentences(self, scan: Scan, context: Context, concepts: tuple[str, ...]) -> list[DraftSentence]:
        """Those of one note that hold a mention."""
        if (concepts and not scan.leads) or not (heads := self.heads(scan, context)):
            return []
        bounds, headings, found = scan.bounds, Headings(scan, context.note, self.states), []
        wanted = {bisect_right(bounds, lead) - 1 for lead in scan.leads} if concepts else None
        for index, own in groupby(heads, lambda head: bisect_right(bounds, head) - 1):
            if not wanted or index in wanted:
                lo, hi = scan.sentence(index)
                section = context.section(scan.starts[lo])
                if drafts := self.drafts(scan, own, section):
                    found.append(DraftSentence(scan, context, headings, index, lo, hi, section, drafts))
        return found

    def _give_states(self, sentence: DraftSentence) -> None:
        self.reach(sentence.scan, sentence.drafts, sentence.lo, sentence.hi)
        if not all(draft.verdict for draft in sentence.drafts):
            sentence.heading = sentence.headings.verdict(sentence.index, sentence.section)

    def _ask_cues(self, sentence: DraftSentence) -> None:
        scan, drafts = sentence.scan, sentence.drafts
        spans = [(scan.starts[draft.first], scan.ends[draft.last - 1]) for draft in drafts]
        wanted = ANY_SUBJECT if all(map(self.is_settled, drafts)) else self.heeded
        saids = sentence.context.said_of(sentence.index, spans, wanted)
        for draft, span, said in zip(drafts, spans, saids, strict=True):
            shared = self.shared_verdict(scan, draft, said) if said else None
            draft.verdict = shared or draft.verdict or sentence.heading
            sentence.begun.append(self._fields(sentence, draft, span, said))

    def _finish(self, sentence: DraftSentence) -> None:
        sentence.finished += self.described(
            sentence.scan, sentence.drafts, sentence.begun, sentence.lo, sentence.hi
        )

    def _fields(
        self, sentence: DraftSentence, draft: DraftMention, span: tuple[int, int], said: Said
    ) -> Fields:
        text, section = sentence.scan.text, sentence.section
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
            "sentence": sentence.index,
            "section": section and section.name,
            "ancestors": ancestors if listed or not concept else (concept, *ancestors),
            "codes": lexicon.concepts[concept].codes if listed else (),
            "cues": cues,
        }


def cue(text: str, field: str, start: int, end: int) -> Cue:
    return Cue(field, start, end, text[start:end])
