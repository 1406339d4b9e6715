"""Decides, step by step, what the sentences of a batch say of the problems in them."""

from collections.abc import Sequence

from msgspec import Struct

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.constructions import constructions_of
from semclf.extraction.assertion.context import Context
from semclf.extraction.assertion.precedence import doubt_alternatives
from semclf.extraction.habits.conclusions import conclude
from semclf.extraction.problems.quantities import TRIGGER
from semclf.extraction.problems.timing import apply_quantities
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.phrases import DraftFinding, Problem
from semclf.notes import Section

OR = kinds("or")
PLANS = "plan", "instructions"


class ProblemSentence(Struct, gc=False):
    """A sentence with its mentions in the making. Its phrases run from `lo` to before `hi`."""

    context: Context
    index: int
    lo: int
    hi: int
    section: Section | None
    mentions: list[DraftFinding]
    clauses: Clauses | None = None
    habit: Problem | None = None
    """The last one that it names, once it has been judged."""
    is_judged: bool = False


def judge(sentences: Sequence[ProblemSentence]) -> None:
    """Each step takes all the sentences before the next begins, which keeps its code in the CPU's cache."""
    for step in _apply_cues, _apply_constructions, _apply_setting, _drop_other_senses, _draw_conclusions:
        for sentence in sentences:
            step(sentence)


def _apply_cues(sentence: ProblemSentence) -> None:
    context = sentence.context
    sentence.clauses = context.apply(
        sentence.mentions, sentence.index, context.cues(sentence.lo, sentence.hi)
    )


def _apply_constructions(sentence: ProblemSentence) -> None:
    scan, section = sentence.context.scan, sentence.section.name if sentence.section else None
    constructions_of(scan.scanner).apply(scan, sentence.mentions, sentence.index, section)


def _apply_setting(sentence: ProblemSentence) -> None:
    sentence.context.apply_setting(sentence.mentions, sentence.index)


def _drop_other_senses(sentence: ProblemSentence) -> None:
    mentions = []
    for mention in sentence.mentions:
        if "sense" in mention.said:
            sentence.clauses = None
        else:
            mentions.append(mention)
            sentence.habit = mention.problem if mention.problem.habit else sentence.habit
    sentence.mentions = mentions


def _draw_conclusions(sentence: ProblemSentence) -> None:
    """From alternatives, times and amounts."""
    scan, mentions, lo, hi = sentence.context.scan, sentence.mentions, sentence.lo, sentence.hi
    timed = TRIGGER.search(scan.kinds, lo, hi)
    alternatives = len(mentions) > 1 and OR in scan.kinds[lo:hi]
    if timed or sentence.habit or alternatives:
        clauses = sentence.clauses or Clauses(scan, mentions, lo, hi)
        if alternatives:
            doubt_alternatives(clauses)
        if timed:
            apply_quantities(clauses)
        if sentence.habit:
            mentions = conclude(clauses, sentence.section is not None and sentence.section.name in PLANS)
    sentence.mentions, sentence.is_judged = mentions, True
