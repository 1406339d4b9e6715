"""Reads the measurements of a note."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from semclf.extraction.assertion.context import ANY_SUBJECT, Context
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.measurements.assays import Assays
from semclf.extraction.measurements.details import add_dates, comparator_of, flag_of
from semclf.extraction.measurements.grammar import GRAMMAR
from semclf.extraction.measurements.leads import ANY_RESULT
from semclf.extraction.measurements.observations import Observation
from semclf.extraction.measurements.search import observations
from semclf.extraction.scan.batches import NoteBatch
from semclf.extraction.scan.glossary import Sources, chart_scanner
from semclf.extraction.scan.phrases import Said, Scan, Scanner
from semclf.notes import Code, Cue, Measurement, Section

HEEDED = ANY_SUBJECT | {("certainty", "hypothetical")}
"""What counts of all that the problems' cues can say."""
HEEDED_OF_A_BOUND = HEEDED | {("certainty", "no")}
"""And what counts where a result has a comparator."""
DETAILS = "subject", "flag", "date", "name"
"""The fields that can have a cue."""


class MeasurementReader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def assays(self) -> Assays:
        """Each name's unit and its plausible range."""
        return Assays(self._sources.added("measurement"))

    @property
    def lexicon(self) -> Lexicon:
        return self.assays.lexicon

    @cached_property
    def _scanner(self) -> Scanner:
        return chart_scanner(self._sources, "measurement", GRAMMAR, self.assays.glossary)

    @cached_property
    def _lineages(self) -> dict[str, tuple[tuple[str, ...], tuple[Code, ...]]]:
        """The ancestors and the codes of each test."""
        return {name: (self.lexicon.ancestors(name), c.codes) for name, c in self.lexicon.concepts.items()}

    def read(
        self, batch: NoteBatch, contexts: Sequence[Context], concepts: tuple[str, ...]
    ) -> list[tuple[Measurement, ...]]:
        scans = self._scanner.scan_holding(ANY_RESULT, batch)
        observed = {i: found for i, scan in scans.items() if (found := observations(self.assays, scan))}
        measurements: list[tuple[Measurement, ...]] = [()] * len(contexts)
        for i, found in observed.items():
            measurements[i] = self._in_note(scans[i], contexts[i], found, concepts)
        return measurements

    def _in_note(
        self, scan: Scan, context: Context, found: list[Observation], concepts: tuple[str, ...]
    ) -> tuple[Measurement, ...]:
        sentences: dict[int, list[Observation]] = {}
        for one in found:
            sentences.setdefault(bisect_right(scan.bounds, one.first) - 1, []).append(one)
        add_dates(context.scan, scan, sentences)
        measurements = [m for pair in sentences.items() for m in self._in_sentence(context, scan, *pair)]
        return tuple([m for m in measurements if m.is_a(*concepts)] if concepts else measurements)

    def _in_sentence(
        self, context: Context, scan: Scan, sentence: int, found: list[Observation]
    ) -> Iterator[Measurement]:
        section = context.section(scan.starts[found[0].first])
        spans, comparators = [], []
        for one in found:
            spans.append(_span(scan, one))
            comparators.append(comparator_of(scan, one))
        saids = context.said_of(sentence, spans, HEEDED_OF_A_BOUND if any(comparators) else HEEDED)
        for one, span, comparator, said in zip(found, spans, comparators, saids, strict=True):
            if not (said and _is_threshold(said, span[0], comparator)):
                yield self._measurement(scan, one, span, sentence, section, comparator, said)

    def _measurement(
        self, scan: Scan, one: Observation, span: tuple[int, int], sentence: int,
        section: Section | None, comparator: Any, said: Said,
    ) -> Measurement:  # fmt: skip
        assay, (start, end) = one.assay, span
        name = assay.stands_for[0] if assay.stands_for else assay.name
        ancestors, codes = self._lineages.get(name, ((), ()))
        heading = (name, scan.starts[one.head], scan.ends[one.head]) if one.in_column else None
        details: tuple[Any, ...] = said.get("subject"), flag_of(scan, one), one.date, heading
        subject, flag, date, _ = details
        return Measurement(
            name, one.value, assay.unit, subject[0] if subject else "patient", start, end,
            scan.text[start:end], sentence, section.name if section else None, ancestors, codes,
            scan.words(one.first - 1 if comparator else one.first, one.last), comparator, one.result,
            flag and flag[0], one.specimen, date and date[0],
            _cues(scan.text, details) if any(details) else (),
        )  # fmt: skip


def _is_threshold(said: Said, start: int, comparator: str | None) -> bool:
    """As in "call for a fever of 101" and "no fever over 101"."""
    certainty, _, cue_end = said.get("certainty", ("", 0, 0))
    return (certainty == "hypothetical" or (certainty == "no" and bool(comparator))) and cue_end <= start


def _cues(text: str, details: Iterable[tuple[str, int, int] | None]) -> tuple[Cue, ...]:
    told = zip(DETAILS, details, strict=True)
    return tuple([Cue(field, its[1], its[2], text[its[1] : its[2]]) for field, its in told if its])


def _span(scan: Scan, one: Observation) -> tuple[int, int]:
    if one.in_column:
        return scan.starts[one.first], scan.ends[one.last - 1]
    return scan.starts[min(one.head, one.first)], scan.ends[max(one.head, one.last - 1)]
