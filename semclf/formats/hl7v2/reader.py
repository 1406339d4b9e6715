"""Reads the reports of HL7 v2 ORU and MDM messages."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import hl7

from semclf.errors import RecordError
from semclf.formats.dates import read_stamp
from semclf.formats.hl7v2.messages import OPENING, Feed, RawMessage, charset_of
from semclf.formats.hl7v2.report_text import ReportText, field, is_lab_result
from semclf.formats.records import ReadOptions, Record, with_required
from semclf.formats.sources import InputFile
from semclf.notes import Note, Rejected

_MAY_CANCEL = re.compile(rb"\W(?:CA|OC|CR|X|T11)\b")
_MALFORMED = AssertionError, LookupError, ValueError, hl7.HL7Exception
_CANCELLED = "it was cancelled, or sent for the wrong patient"


@dataclass
class _Report:
    patient: dict[str, Any]
    """Its metadata."""
    sent: str
    """The time of its message."""
    segments: list[Any]
    """Its OBX and NTE."""
    cancelled: bool
    when: str = ""
    """The time that it gives itself."""
    document: tuple[object, ...] | None = None
    """What later messages know it by."""


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    """Cancellations are found first, since one may follow its report, even in another file."""
    feed = Feed(source.seekable())
    here = {document: number for document, number, _ in _cancellations(feed)}
    is_only_file = source.alone and len(source.among.paths) < 2
    anywhere = {} if is_only_file else source.among.index(_cancellations_in)

    def is_cancelled(report: _Report, number: int) -> bool:
        """Within a file, the order of the messages says which is later. Between files, their times do."""
        others = (sent for name, sent in anywhere.get(report.document, ()) if name != source.name)
        return here.get(report.document, 0) > number or any(sent >= report.sent for sent in others)

    for number, raw in enumerate(feed, 1):
        for note in _notes(feed, raw, partial(is_cancelled, number=number)):
            yield number, with_required(note, reading)


def _cancellations(feed: Feed) -> Iterator[tuple[object, int, str]]:
    """Each cancelled document, with the number and the time of the message that says so."""
    for number, raw in enumerate(feed, 1):
        if _MAY_CANCEL.search(b"\r".join(raw)):
            with suppress(RecordError, *_MALFORMED):
                for report in _reports(hl7.parse(feed.text(raw))):
                    if report.cancelled and report.document:
                        yield report.document, number, report.sent


def _cancellations_in(file: InputFile) -> Iterator[tuple[object, tuple[str, str]]]:
    if re.match(OPENING, file.head()):
        for document, _, sent in _cancellations(Feed(file.seekable())):
            yield document, (file.name, sent)


def _notes(feed: Feed, raw: RawMessage, is_cancelled: Callable[[_Report], bool]) -> Iterator[Note | Rejected]:
    """A cancelled report has no patient, since it says nothing of one."""
    fault = None
    try:
        try:
            text = feed.text(raw)
        except RecordError as error:  # its id and its patient can still be read
            text, fault = b"\r".join(raw).decode("latin-1"), str(error)
        message = hl7.parse(text)
        id, kind = field(message[0], 10), field(message[0], 9)
        reports, fault = _reports(message), fault or _fault(message)
    except _MALFORMED:
        yield Rejected("", "it is not a valid HL7 v2 message")
        return
    if kind not in ("ORU", "MDM"):
        yield Rejected(id, "it is not an ORU or MDM message")
        return
    reader = ReportText(message, charset_of(raw))
    for n, report in enumerate(reports, 1):
        own = f"{id}-{n}" if id and len(reports) > 1 else id
        standing = [each for each in report.segments if field(each, 11) not in ("D", "W")]
        if report.cancelled or is_cancelled(report) or (report.segments and not standing):
            yield Rejected(own, _CANCELLED)
        elif fault:
            yield Rejected(own, fault, report.patient)
        elif not standing or not all(map(is_lab_result, standing)):
            try:
                if not (text := reader.of(standing)).strip():
                    raise RecordError("it has no text in OBX-5")
                date, time = read_stamp(report.when or report.sent)
                yield Note(own, text, date, report.patient, time=time)
            except RecordError as error:
                yield Rejected(own, str(error), report.patient)


def _fault(message: hl7.Message) -> str | None:
    names = [str(segment[0]) for segment in message]
    if not all(re.fullmatch("[A-Z0-9]{3}", name) for name in names):
        return "a line is not a segment. A line break in a field must be written \\.br\\"
    if "DSC" in names or field(message[0], 14):
        return "it is one part of a message, and the other parts do not stand beside it"
    return None


def _reports(message: hl7.Message) -> list[_Report]:
    """One for each OBR of an ORU, and one for an MDM. A comment before a report goes with it."""
    header = message[0]
    opener = "OBR" if field(header, 9) == "ORU" else "TXA"
    patient: dict[str, Any] = {"patient_id": None}
    reports: list[_Report] = []
    segments: list[Any] = []
    opened, cancelled = False, len(header) > 9 and "T11" in str(header[9])
    for segment in message:
        name = str(segment[0])
        if name in ("PID", "ORC", opener) and opened and opener == "OBR":
            segments, opened, cancelled = [], False, False
        if name == "PID":
            patient = _patient(segment)
        elif name == "ORC":
            cancelled = cancelled or field(segment, 1) in ("CA", "OC", "CR") or field(segment, 5) == "CA"
        elif name == opener or (name == "OBX" and not opened and (opener == "OBR" or not reports)):
            report = _Report(patient, field(header, 7), segments, cancelled)
            reports.append(_described(report, segment, header) if name == opener else report)
            opened = True
        if name in ("OBX", "NTE"):
            segments.append(segment)
    return reports or [_Report(patient, field(header, 7), segments, cancelled)]


def _described(report: _Report, opener: Any, header: Any) -> _Report:
    if str(opener[0]) == "OBR":
        when, cancelled = field(opener, 7), field(opener, 25) == "X"
        number, test = field(opener, 3), field(opener, 4)
    else:
        when, cancelled = field(opener, 4) or field(opener, 6), field(opener, 19) == "CA"
        number, test = str(opener[12]) if len(opener) > 12 else "", ""
    document = (field(header, 3), field(header, 4), report.patient["patient_id"], number, test)
    cancelled = cancelled or report.cancelled
    return replace(report, cancelled=cancelled, when=when, document=document if number else None)


def _patient(segment: Any) -> dict[str, Any]:
    """PID-3 with its assigning authority. Of several ids, the medical record number is the one."""
    _, _, repeat, component, part = segment.separators
    ids = [
        [*id.split(component), "", "", "", ""]
        for id in (str(segment[3]) if len(segment) > 3 else "").split(repeat)
    ]
    number, _, _, authority, kind, *_ = min(ids, key=lambda id: (not id[0].strip(), id[4] != "MR"))
    authority = next(filter(None, authority.split(part)), "").strip()
    if not (number := number.strip()):
        return {"patient_id": None}
    if authority:
        return {"patient_id": f"{number}^^^{authority}"}
    return {"patient_id": number, "patient_id_type": kind or "MR"}  # so that it is not taken for a FHIR id
