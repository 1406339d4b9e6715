"""Reads the notes of FHIR R4 resources. An attachment's `url` is never followed."""

import binascii
import datetime
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from semclf.errors import RecordError
from semclf.files import decoded
from semclf.formats import limits
from semclf.formats.records import STAMP, ReadOptions, as_text
from semclf.notes import Note, Rejected

_RENDERINGS = ("text/plain", "text/markdown", "text/html", "application/xhtml+xml")
_BLOCKS = ("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "dd", "section", "table")


def notes_in(
    resource: Any, reading: ReadOptions, fallback_id: str = "", depth: int = 0
) -> Iterator[Note | Rejected]:
    """Resources of other types, such as a bundle's patients, hold no notes and are passed over."""
    id = fallback_id
    try:
        id, kind = as_text(resource.get("id")) or id, resource["resourceType"]
        if kind in ("DocumentReference", "DiagnosticReport"):
            yield _note(resource, id, reading)
        elif kind == "Bundle":
            if depth > limits.NESTING:
                raise RecordError(limits.TOO_DEEP)
            for entry in resource.get("entry", ()):
                if "resource" in entry:
                    yield from notes_in(entry["resource"], reading, as_text(entry.get("fullUrl")), depth + 1)
    except RecordError as error:
        yield Rejected(id, str(error))
    except (AttributeError, LookupError, TypeError, ValueError):
        yield Rejected(id, "it is not a valid FHIR resource")


def _note(resource: dict[str, Any], id: str, reading: ReadOptions) -> Note:
    if "entered-in-error" in (resource.get("status"), resource.get("docStatus")):
        raise RecordError("it is marked as entered in error")
    if resource["resourceType"] == "DocumentReference":
        attachments = [content["attachment"] for content in resource.get("content", ())]
        when = resource.get("context", {}).get("period", {}).get("start") or resource.get("date")
    else:
        attachments = resource.get("presentedForm", ())
        when = resource.get("effectiveDateTime") or resource.get("effectivePeriod", {}).get("start")
        when = when or resource.get("issued")
    text = _text(attachments) if attachments else resource.get("conclusion")
    if not isinstance(text, str):
        raise RecordError(
            "it has no attachment that holds its text as plain text or HTML. URLs are not followed"
        )
    subject = resource.get("subject", {})
    patient = subject.get("reference") or subject.get("identifier", {}).get("value")
    metadata = {"patient_id": patient and patient.removeprefix("Patient/")}
    if reading.by_patient:
        metadata[STAMP] = when
    date = datetime.date.fromisoformat(when[:10]) if when and len(when) >= 10 else None  # it may be a year
    return Note(id, text, date, metadata)


def _text(attachments: list[dict[str, Any]]) -> str | None:
    """Several attachments are renderings of one note, of which the plainest is read."""
    best, data, charset = len(_RENDERINGS), None, None
    for attachment in attachments:
        rank, named = _rendering(attachment.get("contentType", ""))
        if rank < best and "data" in attachment:
            best, data, charset = rank, attachment["data"], named
    if data is None:
        return None
    try:
        raw = _from_base64(data)
        text = raw.decode(charset).removeprefix("\ufeff") if charset else decoded(raw)
    except (LookupError, UnicodeError):
        raise RecordError("its attachment is not text in the charset that it names") from None
    except ValueError:
        raise RecordError("its attachment is not base64") from None
    return _from_html(text) if "html" in _RENDERINGS[best] else text


@lru_cache(64)
def _rendering(content_type: str) -> tuple[int, str | None]:
    """Its place among `_RENDERINGS`, or their number, and the charset that it names."""
    kind, _, parameters = content_type.lower().partition(";")
    charset = re.search(r'charset\s*=\s*"?([\w.-]+)', parameters)
    return (*_RENDERINGS, kind.strip()).index(kind.strip()), charset and charset[1]


def _from_base64(data: str) -> bytes:
    try:
        return binascii.a2b_base64(data, strict_mode=True)
    except ValueError:  # it may be wrapped into lines
        return binascii.a2b_base64("".join(data.split()), strict_mode=True)


def _from_html(markup: str) -> str:
    from lxml import etree

    root = etree.fromstring(markup.encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True))
    if root is None:
        return ""
    etree.strip_elements(root, "head", "script", "style", with_tail=False)
    for element in root.iter("td", "th", *_BLOCKS):
        gap = "\n" if element.tag in _BLOCKS else " "
        element.text, element.tail = (
            gap * (element.tag != "br") + (element.text or ""),
            gap + (element.tail or ""),
        )
    return "".join(root.itertext()).strip()
