"""Reads a note sentence by sentence, and makes its findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.lists import list_cues
from semclf.extraction.assertion.precedence import apply_cues, doubt_alternatives, say
from semclf.extraction.assertion.relatives import antecedent, owned
from semclf.extraction.habits.conclusions import conclude
from semclf.extraction.habits.words import select
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.problems.mentions import compose
from semclf.extraction.problems.quantities import TRIGGER
from semclf.extraction.problems.spans import Span, adopt, anchor
from semclf.extraction.problems.timing import apply_quantities
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.knowledge import HABIT
from semclf.extraction.scan.phrases import Mention, Problem, Scan
from semclf.notes import Cue, Finding, Modifier, Note, Section

SOCIAL, PROCEDURE = "social history", "procedure"
UNSAID: dict[str, Any] = {"certainty": "high", "status": "unk", "subject": "patient"}
OR, PRONOUN = kinds("or pronoun")
PLANS = "plan", "instructions"


class Reading:
    def __init__(self, scan: Scan, note: Note, defaults: Mapping[str, Values]) -> None:
        self.scan, self.note, self.defaults = scan, note, defaults
        self._sections: list[Section] = []
        for section in note.sections:
            if not self._sections or section.start >= self._sections[-1].end:
                self._sections.append(section)
        self._section_starts = [section.start for section in self._sections]
        self._list_cues = list_cues(scan, note, {s.body for s in self._sections if s.name in defaults})
        self._last_habit: tuple[int, Problem | None] = -2, None

    def findings(self, heads: Sequence[int]) -> list[Finding]:
        """The findings of the sentences that hold these phrases."""
        found, bounds, starts, ends = [], self.scan.bounds, self.scan.starts, self.scan.ends
        hi = 0
        for head in heads:
            if head >= hi:
                sentence = bisect_right(bounds, head) - 1
                hi, section = bounds[sentence + 1], self._section(starts[head])
                if mentions := self._mentions(sentence, section):
                    for mention in self._assert(mentions, sentence, section):
                        for one in (*mention.twins, mention):
                            start, end = one.span or (starts[one.first], ends[one.last - 1])
                            found.append(self._finding(one, mention, start, end, sentence, section))
        return found

    def findings_at(self, spans: list[Span]) -> list[Finding]:
        """One finding for each span, in the order given."""
        scan, found = self.scan, {}
        touched = {span: anchor(scan, span) for span in spans}
        worded = sorted((span for span in touched if touched[span]), key=lambda span: touched[span].start)
        for sentence, group in groupby(
            worded, lambda span: bisect_right(scan.bounds, touched[span].start) - 1
        ):
            own = list(group)
            section = self._section(scan.starts[touched[own[0]].start])
            mentions = self._mentions(sentence, section)
            adopted = adopt(scan, mentions, [touched[span] for span in own], scan.sentence(sentence)[1])
            self._assert(mentions, sentence, section)
            for span, mention in zip(own, adopted, strict=True):
                part = next((twin for twin in mention.twins if twin.span == span), mention)
                found[span] = self._finding(part, mention, *span, sentence, section)
        return [found.get(span) or self._wordless(*span) for span in spans]

    def _wordless(self, start: int, end: int) -> Finding:
        sentence = max(0, bisect_right(self.note.sentences, start, key=lambda sentence: sentence.start) - 1)
        text = self.note.text[start:end]
        return Finding(text.strip(), **UNSAID, start=start, end=end, text=text, sentence=sentence)

    def _section(self, offset: int) -> Section | None:
        index = bisect_right(self._section_starts, offset) - 1
        return self._sections[index] if index >= 0 and offset < self._sections[index].end else None

    def _mentions(self, sentence: int, section: Section | None) -> list[Mention]:
        scan = self.scan
        lo, hi = scan.sentence(sentence)
        if section and scan.ends[hi - 1] <= section.body:
            return []
        name = section.name if section else ""
        heads = scan.heads[bisect_left(scan.heads, lo) : bisect_left(scan.heads, hi)]
        mentions = compose(scan, heads, lo, hi, name == PROCEDURE)
        for mention in mentions:
            if mention.problem.habit or mention.problem.name == HABIT:
                when, before = self._last_habit
                return select(
                    scan, mentions, lo, hi, name == SOCIAL, before if sentence - when <= 2 else None
                )
        return mentions

    def _assert(self, mentions: list[Mention], sentence: int, section: Section | None) -> list[Mention]:
        scan = self.scan
        lo, hi = scan.sentence(sentence)
        for cue in self._list_cues.get(sentence, ()):
            for mention in mentions:
                say(scan, mention, cue)
        cues = scan.cues[bisect_left(scan.cues, lo) : bisect_left(scan.cues, hi)]
        timed = TRIGGER.search(scan.kinds, lo, hi)
        habit = None
        for mention in mentions:
            if mention.problem.habit:
                habit = mention.problem
        alternatives = len(mentions) > 1 and OR in scan.kinds[lo:hi]
        relative = antecedent(scan, sentence) if scan.kinds[lo] == PRONOUN and sentence else None
        if cues or timed or habit or alternatives or relative is not None:
            clauses = Clauses(scan, mentions, lo, hi)
            if relative is not None:
                for mention in owned(clauses, lo):
                    say(scan, mention, relative)
            if cues:
                apply_cues(clauses, cues)
            if alternatives:
                doubt_alternatives(clauses)
            if timed:
                apply_quantities(clauses)
            if habit:
                self._last_habit = sentence, habit
                return conclude(clauses, section is not None and section.name in PLANS)
        return mentions

    def _finding(
        self, mention: Mention, owner: Mention, start: int, end: int, sentence: int, section: Section | None
    ) -> Finding:
        text, problem, said, modifiers = self.note.text, mention.problem, owner.said, mention.modifiers
        values = UNSAID.copy()
        cues = []
        if section:
            for field, value in self.defaults.get(section.name, ()):
                if field not in said:
                    said[field] = value, section.start, section.body
        for field, (value, first, last) in said.items():
            if field == "change":
                modifiers = [*modifiers, Modifier(field, value, first, last)]
            else:
                values[field] = value
                cues.append(Cue(field, first, last, text[first:last]))
        return Finding(
            problem.name, values["certainty"], values["status"], values["subject"],
            start, end, text[start:end], sentence, section.name if section else None,
            problem.code, problem.ancestors, tuple(modifiers), tuple(cues),
        )  # fmt: skip
