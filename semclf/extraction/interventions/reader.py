"""The steps that the readers of medications and of procedures have in common."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, Generic, TypeVar

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.headings import Headings
from semclf.extraction.interventions.states import BOUNDS, Draft, States, Verdict, pattern
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.scan.glossary import Glossary, Sources, chart_scanner
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.phrases import Said, Scan, Scanner
from semclf.notes import ConceptKind, Cue, Medication, Procedure

Intervention = TypeVar("Intervention", Medication, Procedure)
UNBROKEN = pattern(f"[^ {BOUNDS} preposition span to]{{0,30}} $")
"""What may lie between a mention and a cue for problems. In "no fracture on x-ray", the x-ray was done."""


class InterventionReader(Generic[Intervention]):
    """Finds the mentions of each sentence, gives them a state and a subject, and has them described."""

    kind: ClassVar[ConceptKind]
    grammar: ClassVar[Grammar]
    states: ClassVar[States]

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def glossary(self) -> Glossary:
        raise NotImplementedError

    def heads(self, scan: Scan, context: Context, concepts: tuple[str, ...]) -> Sequence[int]:
        """The phrases that may be mentions, in order."""
        return scan.heads

    def drafts(self, scan: Scan, heads: Iterable[int], section: str | None) -> list[Draft]:
        """The mentions among the heads of one sentence."""
        raise NotImplementedError

    def described(
        self, scan: Scan, drafts: list[Draft], basics: list[dict[str, Any]], lo: int, hi: int
    ) -> Iterator[Intervention]:
        """The finished mentions of one sentence. `basics` holds the fields that both kinds have."""
        raise NotImplementedError

    def reach(self, scan: Scan, drafts: list[Draft], lo: int, hi: int) -> None:
        self.states.reach(scan, drafts, lo, hi)

    @cached_property
    def scanner(self) -> Scanner:
        return chart_scanner(self.sources, self.kind, self.grammar, self.glossary, ["interventions/words"])

    @property
    def lexicon(self) -> Lexicon:
        return self.scanner.problems.lexicon

    def read(self, context: Context, concepts: tuple[str, ...]) -> tuple[Intervention, ...]:
        scan = Scan(self.scanner, context.note)
        if not (heads := self.heads(scan, context, concepts)):
            return ()
        found: list[Intervention] = []
        bounds, headings = scan.bounds, Headings(scan, context.note, self.states)
        for following, own in groupby(heads, lambda head: bisect_right(bounds, head)):
            sentence = following - 1
            lo, hi = scan.sentence(sentence)
            section = context.section(scan.starts[lo])
            if not (drafts := self.drafts(scan, own, section and section.name)):
                continue
            self.reach(scan, drafts, lo, hi)
            spans = [(scan.starts[draft.first], scan.ends[draft.last - 1]) for draft in drafts]
            basics = []
            for draft, span, said in zip(drafts, spans, context.said_of(sentence, spans), strict=True):
                if said and not (draft.verdict and draft.verdict.state != self.states.default):
                    draft.verdict = self._shared_verdict(scan, draft, said) or draft.verdict
                draft.verdict = draft.verdict or headings.verdict(sentence, section)
                basics.append(self._basics(scan.text, draft, span, said, sentence, section and section.name))
            found += self.described(scan, drafts, basics, lo, hi)
        return tuple([mention for mention in found if mention.is_a(*concepts)] if concepts else found)

    def _shared_verdict(self, scan: Scan, draft: Draft, said: Said) -> Verdict | None:
        """What a cue for problems says, if it stands in the mention's own list or clause."""
        for field, (value, start, end) in said.items():
            if not (state := self.states.shared.get((field, value))):
                continue
            before, after = bisect_left(scan.starts, end), bisect_right(scan.ends, start)
            gap = (before, draft.first) if before <= draft.first else (draft.last, after)
            own = draft.verdict and draft.verdict.start < end and start < draft.verdict.end
            if not own and gap[0] <= gap[1] and self.takes_cue(scan, field, *gap):
                return Verdict(state, "", start, end)
        return None

    def takes_cue(self, scan: Scan, field: str, first: int, last: int) -> bool:
        """Whether a cue for problems reaches over these phrases."""
        return bool(UNBROKEN.match(scan.kinds, first, last))

    def _basics(
        self, text: str, draft: Draft, span: tuple[int, int], said: Said, sentence: int, section: str | None
    ) -> dict[str, Any]:
        start, end = span
        cues = [draft.verdict.cue(text)] if draft.verdict else []
        subject, first, last = said.get("subject") or ("patient", 0, 0)
        if last:
            cues.append(Cue("subject", first, last, text[first:last]))
        lexicon, listed = self.lexicon, draft.name == draft.concept
        ancestors = lexicon.ancestors(draft.concept) if draft.concept else ()
        return {
            "name": draft.name,
            "state": draft.verdict.state if draft.verdict else self.states.default,
            "subject": subject,
            "start": start,
            "end": end,
            "text": text[start:end],
            "sentence": sentence,
            "section": section,
            "ancestors": ancestors if listed or not draft.concept else (draft.concept, *ancestors),
            "codes": lexicon.concepts[draft.name].codes if listed else (),
            "cues": cues,
        }
