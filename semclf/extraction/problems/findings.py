"""Finds the problems in each sentence of a note, has them judged, and makes the findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from semclf.extraction.assertion.context import UNSAID, Context
from semclf.extraction.habits.words import select
from semclf.extraction.problems.codes import NoteCoder
from semclf.extraction.problems.definitions import definitions
from semclf.extraction.problems.mentions import compose
from semclf.extraction.problems.sentences import ProblemSentence, judge
from semclf.extraction.problems.spans import Span, adopt
from semclf.extraction.problems.specimens import SpecimenLines
from semclf.extraction.problems.staging import add_stages
from semclf.extraction.problems.stories import date_stories
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.knowledge import HABIT
from semclf.extraction.scan.phrases import DraftFinding, Problem
from semclf.notes import Cue, Finding, Modifier, Section

SOCIAL, PROCEDURE = "social history", "procedure"
COLON = kinds("colon")
HABIT_OF = attrgetter("problem.habit")


def read_findings(contexts: Sequence[Context]) -> list[list[Finding]]:
    """For each note, the findings of the sentences that hold its leads."""
    readers = list(map(ProblemReader, contexts))
    sentences = [reader.sentences() for reader in readers]
    judge([sentence for own in sentences for sentence in own if not sentence.is_judged])
    return list(map(ProblemReader.findings, readers, sentences))


class ProblemReader:
    def __init__(self, context: Context) -> None:
        self.context, self.scan, self.note = context, context.scan, context.note
        self._coder = NoteCoder(self.scan, self.note.sections)
        self._specimens = SpecimenLines(self.scan)
        self._defined = definitions(self.scan) if "(" in self.scan.text else {}
        self._last_habit: tuple[int, Problem | None] = -2, None

    def sentences(self) -> list[ProblemSentence]:
        """Those with a lead and a mention. One that names a habit is judged now: the next may need it."""
        scan, found, hi = self.scan, [], 0
        heads = scan.leads
        if self._defined:  # a short form may stand for a wanted problem in this note alone
            heads = sorted({*heads, *(i for i in scan.heads if scan.words(i).lower() in self._defined)})
        for head in heads:
            if head >= hi:
                sentence = self._sentence(head)
                hi = sentence.hi
                if any(map(HABIT_OF, sentence.mentions)):
                    self._judge(sentence)
                if sentence.mentions:
                    found.append(sentence)
        return found

    def findings(self, sentences: Sequence[ProblemSentence]) -> list[Finding]:
        """Of sentences that have been judged."""
        date_stories(self.context, sentences)
        found, starts, ends = [], self.scan.starts, self.scan.ends
        for sentence in sentences:
            for mention in sentence.mentions:
                for one in (*mention.twins, mention):
                    start, end = one.span or (starts[one.first], ends[one.last - 1])
                    found.append(self._finding(one, mention, start, end, sentence))
        return add_stages(self.scan, found, self._coder)

    def findings_at(self, spans: list[Span]) -> list[Finding]:
        """One finding for each span, in the order given."""
        scan, found, judged = self.scan, {}, []
        touched = {span: scan.phrases_at(*span) for span in spans}
        worded = sorted((span for span in touched if touched[span]), key=lambda span: touched[span].start)
        for _, group in groupby(worded, lambda span: bisect_right(scan.bounds, touched[span].start)):
            own = list(group)
            sentence = self._sentence(touched[own[0]].start)
            adopted = adopt(scan, sentence.mentions, [touched[span] for span in own], sentence.hi)
            self._judge(sentence)
            judged.append((sentence, own, adopted))
        date_stories(self.context, [sentence for sentence, _, _ in judged])
        for sentence, own, adopted in judged:
            for span, mention in zip(own, adopted, strict=True):
                part = next((twin for twin in mention.twins if twin.span == span), mention)
                found[span] = self._finding(part, mention, *span, sentence)
        return add_stages(scan, [found.get(span) or self._wordless(*span) for span in spans], self._coder)

    def _wordless(self, start: int, end: int) -> Finding:
        sentence = max(0, bisect_right(self.note.sentences, start, key=lambda sentence: sentence.start) - 1)
        text = self.note.text[start:end]
        return Finding(text.strip(), **UNSAID, start=start, end=end, text=text, sentence=sentence)

    def _sentence(self, phrase: int) -> ProblemSentence:
        index = bisect_right(self.scan.bounds, phrase) - 1
        (lo, hi), section = self.scan.sentence(index), self.context.section(self.scan.starts[phrase])
        return ProblemSentence(self.context, index, lo, hi, section, self._mentions(index, lo, hi, section))

    def _judge(self, sentence: ProblemSentence) -> None:
        judge([sentence])
        if sentence.habit:
            self._last_habit = sentence.index, sentence.habit

    def _mentions(self, sentence: int, lo: int, hi: int, section: Section | None) -> list[DraftFinding]:
        scan = self.scan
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

    def _finding(
        self, mention: DraftFinding, owner: DraftFinding, start: int, end: int, sentence: ProblemSentence
    ) -> Finding:
        section, text, problem, modifiers = (
            sentence.section,
            self.note.text,
            mention.problem,
            mention.modifiers,
        )
        said = self.context.with_defaults(owner.said, section) if section else owner.said
        values, cues = UNSAID.copy() if said else UNSAID, []
        for field, (value, first, last) in said.items():
            if field == "change":
                modifiers = [*modifiers, Modifier(field, value, first, last)]
            elif field == "sense":  # another tool's span must have its finding, though it names no problem
                values["certainty"] = "hypothetical"
                cues.append(Cue("certainty", first, last, text[first:last]))
            elif not (field == "certainty" and "sense" in said):
                values[field] = value
                cues.append(Cue(field, first, last, text[first:last]))
        return Finding(
            problem.name, values["certainty"], values["status"], values["subject"],
            start, end, text[start:end], sentence.index, section.name if section else None,
            self._coder.code((problem.name, *problem.ancestors), modifiers, start, end),
            problem.ancestors, tuple(modifiers), tuple(cues), problem.codes,
        )  # fmt: skip
