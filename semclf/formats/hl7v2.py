"""Reads the reports of HL7 v2 ORU and MDM messages."""

import binascii
import re
from collections.abc import Iterator
from typing import Any

import hl7

from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats import limits
from semclf.formats.dates import read_date
from semclf.formats.records import STAMP, ReadOptions, Record, with_required
from semclf.formats.rejections import BadRow
from semclf.formats.sources import InputFile
from semclf.notes import Note, Rejected

_TEXT_TYPES = ("TX", "FT", "ST", "")
# Given a whole field, the library drops the text after a stray backslash, and logs the field.
_ESCAPE = r"([HNFRSTE]|\.(?:br|fi|nf|ce|(?:sp|sk|in|ti) ?[+-]?\d{0,2})|X(?:[0-9A-Fa-f]{2})+)"
_NO_HIGHLIGHT = {"H": "", "N": ""}


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    for number, segments in enumerate(_messages(source), 1):
        for note in _notes(segments, reading):
            yield number, with_required(note, reading)


def _messages(source: InputFile) -> Iterator[list[str]]:
    """Segments may end in any line end, and messages may be in a batch or in MLLP's frames."""
    segments: list[str] = []
    size = 0
    for line in source.lines():
        segment = line.strip("\r\n\x0b\x1c")
        if segment[:3] == "MSH" and not segment[3:4].isalnum():
            if segments:
                yield segments
            segments, size = [segment], 0
        elif segment.strip() and not re.match(r"[FB][HT]S\W", segment):
            if not segments:
                raise SemclfError("it does not start with an MSH segment.")
            segments.append(segment)
            limits.check_record(size := size + len(segment))
    if segments:
        yield segments


def _notes(segments: list[str], reading: ReadOptions) -> Iterator[Note | Rejected]:
    id = ""
    try:
        message = hl7.parse("\r".join(segments))
        id = _field(message[0], 10)
        if not all(re.match(r"[A-Z0-9]{3}\Z", str(segment[0])) for segment in message):
            raise RecordError("a line is not a segment. A line break in a field must be written \\.br\\")
        if _field(message[0], 9) not in ("ORU", "MDM"):
            raise RecordError("it is not an ORU or MDM message")
        reports = _reports(message)
    except RecordError as error:
        yield Rejected(id, str(error))
        return
    except (AssertionError, LookupError, ValueError, hl7.HL7Exception):
        yield Rejected(id, "it is not a valid HL7 v2 message")
        return
    for n, (patient, when, observations) in enumerate(reports, 1):
        own = f"{id}-{n}" if id and len(reports) > 1 else id
        metadata = {"patient_id": patient} | ({STAMP: when} if reading.by_patient else {})
        try:
            lines = [line for observation in observations for line in _lines(message, observation)]
            if not lines:
                raise RecordError("it has no text in OBX-5")
            yield Note(own, "\n".join(lines), read_date(when[:8]) if when[7:] else None, metadata)
        except RecordError as error:
            yield BadRow(own, str(error), metadata)


def _reports(message: hl7.Message) -> list[tuple[str | None, str, list[Any]]]:
    """The patient, time and OBX segments of each report: one for each OBR of an ORU, one for an MDM."""
    sent, patient = _field(message[0], 7), None
    reports: list[tuple[str | None, str, list[Any]]] = []
    opener, time = ("OBR", 7) if _field(message[0], 9) == "ORU" else ("TXA", 4)
    for segment in message:
        name = str(segment[0])
        if name == "PID":
            patient = _field(segment, 3) or None
        elif name == opener or (name == "OBX" and not reports):
            reports.append((patient, (name == opener and _field(segment, time)) or sent, []))
        if name == "OBX":
            reports[-1][2].append(segment)
    return reports or [(patient, sent, [])]


def _field(segment: Any, index: int) -> str:
    """Its first component."""
    value = segment[index] if index < len(segment) else ""
    while isinstance(value, list):
        value = value[0]
    return value.strip()


def _lines(message: hl7.Message, observation: Any) -> list[str]:
    """An unescaped `^` or `&`, which senders often leave, stays in the text."""
    kind, value = _field(observation, 2), str(observation[5]) if len(observation) > 5 else ""
    if _field(observation, 11) in ("D", "W"):  # deleted, or sent for the wrong patient
        return []
    if kind == "ED":
        return _encapsulated(value.split(message.separators[3]))
    if kind not in _TEXT_TYPES:
        return []
    mark = re.escape(message.esc)

    def unescape(found: re.Match[str]) -> str:
        if found[1][0] == "X":
            return decoded(bytes.fromhex(found[1][1:]))
        return message.unescape(found[0].replace(" ", ""), _NO_HIGHLIGHT).replace("\r", "\n")

    return [re.sub(mark + _ESCAPE + mark, unescape, line) for line in value.split(message.separators[2])]


def _encapsulated(components: list[str]) -> list[str]:
    if [part.lower() for part in components[1:4]] not in (
        ["text", "plain", "base64"],
        ["text", "", "base64"],
    ):
        return []
    try:
        return [decoded(binascii.a2b_base64(components[4]))]
    except (IndexError, ValueError):
        raise RecordError("its encapsulated text is not base64") from None
