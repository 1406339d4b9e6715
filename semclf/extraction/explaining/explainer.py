"""Extracts a note with a trace, and puts what the trace holds into words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from semclf.extraction.explaining.explanations import (
    CueReach,
    ExplainedMention,
    ExplainedSentence,
    Explanation,
    MatchedPhrase,
    Reason,
)
from semclf.extraction.explaining.origins import origins
from semclf.extraction.layout.plain import Spans
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.pipeline import Extraction
from semclf.extraction.requests import Request
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import SHAPES
from semclf.extraction.scan.trace import Trace
from semclf.files import FileCopy
from semclf.notes import FIELDS, MENTION_FIELDS, Cue, Finding, Note

CLASSES = {letter: name for name, letter in KINDS.items()}
SHOWN = "state", *FIELDS, "value", "result"
"""The fields of a mention that are shown even where no cue set them."""


def explain(extraction: Extraction, note: Note, spans: object = None) -> Explanation:
    request = Request.of(note, spans, extraction.extractor.layout.defaults)
    explanation = Explainer(extraction, request.note, request.spans).explanation()
    return request.plain.restored(explanation) if request.plain else explanation


class Explainer:
    def __init__(self, extraction: Extraction, note: Note, spans: Spans) -> None:
        self.trace = Trace()
        self.context = extraction.extractor.traced(note, spans, self.trace)
        self.scan, (self.note,) = self.context.scan, extraction.finish([self.context.extracted()])
        self._terms = tuple(term for term in extraction.terms if isinstance(term, FileCopy))
        self._cues = origins(("assertion/constructions", "assertion/cues"), "cue", extraction.cues)
        self._words = origins(("scan/groups/*", "scan/words"), "words", extraction.words)
        self._sections = origins(("layout/sections",), "section", extraction.sections)

    def explanation(self) -> Explanation:
        note, cues, mentions = self.note, defaultdict(list), defaultdict(list)
        for cue, rule in sorted(self._applied(), key=lambda pair: pair[0]):
            cues[bisect_right(self.scan.bounds, cue) - 1].append(self._reach(cue, rule))
        for field in MENTION_FIELDS:
            for mention in getattr(note, field):
                mentions[mention.sentence].append(self._mention(field, mention))
        for trait in note.patient.traits:
            reasons = (Reason(trait.name, str(trait.value), trait.text),)
            explained = ExplainedMention(
                trait.kind, trait.name, trait.text, trait.start, trait.end, reasons, ""
            )
            mentions[bisect_right(note.sentences, trait.start, key=lambda s: s.start) - 1].append(explained)
        sentences = []
        for i, sentence in enumerate(note.sentences):
            start, end, section = sentence.start, sentence.end, self.context.section(sentence.start)
            found = tuple(self._phrases(i)), tuple(cues[i]), tuple(mentions[i])
            sentences.append(
                ExplainedSentence(note.text[start:end], start, end, section.name if section else None, *found)
            )
        return Explanation(note.id, tuple(sentences))

    def _phrases(self, sentence: int) -> Iterator[MatchedPhrase]:
        scan = self.scan
        for i in range(*scan.sentence(sentence)):
            entry, text = scan.entry(i), scan.words(i)
            if scan.values[i] >= len(SHAPES) and (any(map(str.isalnum, text)) or entry.cue):
                name = ", ".join(filter(None, (entry.problem, *entry.others))) or entry.value
                doubt = f"if its {entry.needs} allows" if entry.problem and entry.needs else ""
                tags = f"tagged {' '.join(sorted(entry.tags))}" if entry.tags else ""
                meaning = ", ".join(filter(None, (name, doubt, tags)))
                yield MatchedPhrase(
                    text, scan.starts[i], scan.ends[i], CLASSES[entry.kind], meaning, self._phrase_source(i)
                )

    def _phrase_source(self, i: int) -> str:
        entry, text = self.scan.entry(i), self.scan.words(i)
        word_class = CLASSES[entry.kind]
        if entry.others:
            return origins(("lexicon/shorthand",), "phrase").of(text)
        if word_class == "problem" and entry.needs != "ending":
            return self._name_source("findings", entry.problem)
        if word_class in ("place", "measure"):
            return origins((f"lexicon/{word_class}s",), "name").of(entry.value)
        if word_class == "cue":
            return self._cues.of(text)
        if word_class == "harmless":
            return self._words.of(text) or origins(("lexicon/lookalikes",), "phrase").of(text)
        return self._words.of(text) or "its ending, in lexicon/endings.tsv"

    def _name_source(self, field: str, name: str) -> str:
        files = ("lexicon/problems/*",) if field == "findings" else (f"{field}/names/*", f"{field}/names")
        return origins(files, "name", self._terms).of(name)

    def _applied(self) -> list[tuple[int, CueRule]]:
        """Each cue that reached a mention, and each that might have."""
        acted = {cue for cue, _ in self.trace.reached}
        idle = [(i, rule) for i in self.scan.cues if i not in acted and (rule := self.scan.entry(i).cue)]
        return [*self.trace.reached, *idle]

    def _reach(self, cue: int, rule: CueRule) -> CueReach:
        scan, trace = self.scan, self.trace
        heads = trace.reached.get((cue, rule), [])
        remarks = [
            f'passed "{scan.words(head)}", because of {self._named(i)}' for head, i in trace.passed[cue]
        ]
        if cue in trace.ended:
            remarks.append(f"ended at {self._named(trace.ended[cue])}")
        if cue in trace.muted:
            remarks.append("was silenced by the cue or check box in whose reach it lies")
        for head in heads:
            for winner in self._winners(head):
                if winner.field in dict(rule.values) and winner.start != scan.starts[cue]:
                    remarks.append(f'lost the {winner.field} of "{scan.words(head)}" to "{winner.text}"')
        return CueReach(
            scan.words(cue), scan.starts[cue], scan.ends[cue], dict(rule.values), rule.scope, rule.name,
            tuple(map(scan.words, heads)), tuple(remarks), self._rule_source(cue, rule),
        )  # fmt: skip

    def _rule_source(self, cue: int, rule: CueRule) -> str:
        entry = self.scan.entry(cue)
        listed = self._cues.of(rule.name or self.scan.words(cue))
        return listed or (self._name_source("findings", entry.problem) if entry.problem else "")

    def _named(self, i: int) -> str:
        entry = self.scan.entry(i)
        return f'"{self.scan.words(i)}" ({"cue" if entry.cue else CLASSES[entry.kind]})'

    def _winners(self, head: int) -> tuple[Cue, ...]:
        findings, start = self.note.findings, self.scan.starts[head]
        return next((finding.cues for finding in findings if finding.start <= start < finding.end), ())

    def _mention(self, field: str, mention: Any) -> ExplainedMention:
        cues = {cue.field: cue for cue in mention.cues}
        reasons = [
            Reason(name, str(value), *self._cause(field, cues.get(name)))
            for name in dict.fromkeys([*SHOWN, *cues])
            if (value := getattr(mention, name, None)) is not None
        ]
        if isinstance(mention, Finding):
            reasons += [Reason(m.name, m.value, self.note.text[m.start : m.end]) for m in mention.modifiers]
        source = self._name_source(field, mention.name)
        return ExplainedMention(
            mention.kind, mention.name, mention.text, mention.start, mention.end, (*reasons,), source
        )

    def _cause(self, field: str, cue: Cue | None) -> tuple[str, str]:
        """The words that set a field, and their line."""
        if cue is None:
            return "", ""
        section = self.context.section(cue.start)
        if section and (section.start, section.body) == (cue.start, cue.end):
            return cue.text, self._sections.of(section.name)
        if field != "findings" and cue.field != "subject":
            return cue.text, origins(("interventions/words", f"{field}/words"), "words").of(cue.text)
        for phrase, rule in reversed(self.trace.reached):
            if self.scan.starts[phrase] == cue.start and cue.field in dict(rule.values):
                return cue.text, self._rule_source(phrase, rule)
        return cue.text, self._cues.of(cue.text) if cue.field == "subject" else ""
