"""Reads a note sentence by sentence, and makes its findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.context import UNSAID, Context
from semclf.extraction.assertion.precedence import doubt_alternatives
from semclf.extraction.habits.conclusions import conclude
from semclf.extraction.habits.words import select
from semclf.extraction.problems.codes import NoteCoder
from semclf.extraction.problems.definitions import definitions
from semclf.extraction.problems.mentions import compose
from semclf.extraction.problems.quantities import TRIGGER
from semclf.extraction.problems.spans import Span, adopt
from semclf.extraction.problems.specimens import SpecimenLines
from semclf.extraction.problems.stages import add_stages
from semclf.extraction.problems.timing import apply_quantities
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.knowledge import HABIT
from semclf.extraction.scan.phrases import Mention, Problem
from semclf.notes import Cue, Finding, Modifier, Section

SOCIAL, PROCEDURE = "social history", "procedure"
OR, COLON = kinds("or colon")
PLANS = "plan", "instructions"


class ProblemReader:
    def __init__(self, context: Context) -> None:
        self.context, self.scan, self.note = context, context.scan, context.note
        self._coder = NoteCoder(self.scan, self.note.sections)
        self._specimens = SpecimenLines(self.scan)
        self._defined = definitions(self.scan) if "(" in self.scan.text else {}
        self._last_habit: tuple[int, Problem | None] = -2, None

    def findings(self, heads: Sequence[int]) -> list[Finding]:
        """The findings of the sentences that hold these phrases."""
        found, bounds, starts, ends = [], self.scan.bounds, self.scan.starts, self.scan.ends
        hi = 0
        if self._defined:  # a short form may stand for a wanted problem in this note alone
            heads = sorted(
                {*heads, *(i for i in self.scan.heads if self.scan.words(i).lower() in self._defined)}
            )
        for head in heads:
            if head >= hi:
                sentence = bisect_right(bounds, head) - 1
                hi, section = bounds[sentence + 1], self.context.section(starts[head])
                if mentions := self._mentions(sentence, section):
                    for mention in self._assert(mentions, sentence, section):
                        for one in (*mention.twins, mention):
                            start, end = one.span or (starts[one.first], ends[one.last - 1])
                            found.append(self._finding(one, mention, start, end, sentence, section))
        return add_stages(self.scan, found, self._coder)

    def findings_at(self, spans: list[Span]) -> list[Finding]:
        """One finding for each span, in the order given."""
        scan, found = self.scan, {}
        touched = {span: scan.phrases_at(*span) for span in spans}
        worded = sorted((span for span in touched if touched[span]), key=lambda span: touched[span].start)
        for sentence, group in groupby(
            worded, lambda span: bisect_right(scan.bounds, touched[span].start) - 1
        ):
            own = list(group)
            section = self.context.section(scan.starts[touched[own[0]].start])
            mentions = self._mentions(sentence, section)
            adopted = adopt(scan, mentions, [touched[span] for span in own], scan.sentence(sentence)[1])
            self._assert(mentions, sentence, section)
            for span, mention in zip(own, adopted, strict=True):
                part = next((twin for twin in mention.twins if twin.span == span), mention)
                found[span] = self._finding(part, mention, *span, sentence, section)
        return add_stages(scan, [found.get(span) or self._wordless(*span) for span in spans], self._coder)

    def _wordless(self, start: int, end: int) -> Finding:
        sentence = max(0, bisect_right(self.note.sentences, start, key=lambda sentence: sentence.start) - 1)
        text = self.note.text[start:end]
        return Finding(text.strip(), **UNSAID, start=start, end=end, text=text, sentence=sentence)

    def _mentions(self, sentence: int, section: Section | None) -> list[Mention]:
        scan = self.scan
        lo, hi = scan.sentence(sentence)
        if section and scan.ends[hi - 1] <= section.body:
            return []
        name = section.name if section else ""
        heads = scan.heads[bisect_left(scan.heads, lo) : bisect_left(scan.heads, hi)]
        mentions = compose(scan, heads, lo, hi, name == PROCEDURE, self._defined)
        if len(mentions) > 1 and mentions[0].problem.name == HABIT and scan.kinds[mentions[0].last] == COLON:
            del mentions[0]  # a heading, which the habits after it answer
        self._specimens.place(mentions)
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
        clauses = self.context.apply_to_problems(mentions, sentence, section.name if section else None)
        if len(named := [mention for mention in mentions if "sense" not in mention.said]) < len(mentions):
            clauses, mentions = None, named
        timed = TRIGGER.search(scan.kinds, lo, hi)
        habit = None
        for mention in mentions:
            if mention.problem.habit:
                habit = mention.problem
        alternatives = len(mentions) > 1 and OR in scan.kinds[lo:hi]
        if timed or habit or alternatives:
            clauses = clauses or Clauses(scan, mentions, lo, hi)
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
        text, problem, modifiers = self.note.text, mention.problem, mention.modifiers
        values, concept = UNSAID.copy(), self.scan.scanner.problems.lexicon.concepts.get(problem.name)
        cues = []
        for field, (value, first, last) in self.context.with_defaults(owner.said, section).items():
            if field == "change":
                modifiers = [*modifiers, Modifier(field, value, first, last)]
            elif field == "sense":  # another tool's span must have its finding, though it names no problem
                values["certainty"] = "hypothetical"
                cues.append(Cue("certainty", first, last, text[first:last]))
            elif not (field == "certainty" and "sense" in owner.said):
                values[field] = value
                cues.append(Cue(field, first, last, text[first:last]))
        return Finding(
            problem.name, values["certainty"], values["status"], values["subject"],
            start, end, text[start:end], sentence, section.name if section else None,
            self._coder.code((problem.name, *problem.ancestors), modifiers, start, end),
            problem.ancestors, tuple(modifiers), tuple(cues), concept.codes if concept else (),
        )  # fmt: skip
