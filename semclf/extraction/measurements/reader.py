"""Reads the measurements of a note."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from semclf.extraction.assertion.context import Context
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
from semclf.notes import Cue, Measurement


class MeasurementReader:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def assays(self) -> Assays:
        """Each name's unit, its plausible range, and the problem that it tests for."""
        return Assays(self._sources.added("measurement"))

    @property
    def lexicon(self) -> Lexicon:
        return self.assays.lexicon

    @cached_property
    def _scanner(self) -> Scanner:
        return chart_scanner(self._sources, "measurement", GRAMMAR, self.assays.glossary)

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
        sentences = {
            sentence: list(group)
            for sentence, group in groupby(found, lambda one: bisect_right(scan.bounds, one.first) - 1)
        }
        add_dates(context.scan, scan, sentences)
        measurements = [m for pair in sentences.items() for m in self._in_sentence(context, scan, *pair)]
        return tuple([m for m in measurements if m.is_a(*concepts)] if concepts else measurements)

    def _in_sentence(
        self, context: Context, scan: Scan, sentence: int, found: list[Observation]
    ) -> Iterator[Measurement]:
        section = context.section(scan.starts[found[0].first])
        said = context.said_of(sentence, [_span(scan, one) for one in found])
        for one, its in zip(found, said, strict=True):
            measurement = self._measurement(scan, one, sentence, section and section.name, its)  # type: ignore[arg-type]
            certainty, _, cue_end = its.get("certainty", ("", 0, 0))
            # "Call for a fever of 101" and "no fever over 101" give thresholds.
            unreal = certainty == "hypothetical" or (certainty == "no" and measurement.comparator)
            if not (unreal and cue_end <= measurement.start):
                yield measurement

    def _measurement(
        self, scan: Scan, one: Observation, sentence: int, section: str | None, said: Said
    ) -> Measurement:
        text, assay, (start, end) = scan.text, one.assay, _span(scan, one)
        name = assay.stands_for[0] if assay.stands_for else assay.name
        concept = self.lexicon.concepts.get(name)
        comparator, first = comparator_of(scan, one)
        details = {"subject": said.get("subject"), "flag": flag_of(scan, one), "date": one.date}
        if one.in_column:
            details["name"] = name, scan.starts[one.head], scan.ends[one.head]
        given = {field: detail for field, detail in details.items() if detail}
        values = {field: value for field, (value, _, _) in given.items()}
        return Measurement(
            values.pop("name", name), one.value, assay.unit, values.pop("subject", "patient"),  # type: ignore[arg-type]
            start, end, text[start:end], sentence, section,
            self.lexicon.ancestors(name) if concept else (), concept.codes if concept else (),
            scan.words(first, one.last), comparator, one.result, specimen=one.specimen,
            cues=tuple([Cue(field, a, b, text[a:b]) for field, (_, a, b) in given.items()]), **values,  # type: ignore[arg-type]
        )  # fmt: skip


def _span(scan: Scan, one: Observation) -> tuple[int, int]:
    if one.in_column:
        return scan.starts[one.first], scan.ends[one.last - 1]
    return scan.starts[min(one.head, one.first)], scan.ends[max(one.head, one.last - 1)]
