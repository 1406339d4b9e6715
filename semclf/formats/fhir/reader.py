"""Reads the notes of FHIR R4 resources. A `url` is looked for among the inputs, and never fetched."""

import binascii
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from semclf.errors import RecordError
from semclf.formats import limits
from semclf.formats.dates import read_stamp
from semclf.formats.documents import document_text
from semclf.formats.records import as_text
from semclf.notes import Note, Rejected

Binaries = Callable[[str], dict[str, Any] | None]
"""Finds a Binary resource by a reference to it."""

_RENDERINGS = ("plain", "markdown", "html", "rtf", "xml", "word", "pdf", "")
"""Parts of the names of media types, the plainest first."""
_MALFORMED = AttributeError, LookupError, TypeError, ValueError


def notes_in(
    resource: Any, binaries: Binaries, fallback_id: str = "", depth: int = 0
) -> Iterator[Note | Rejected]:
    """Resources of other types, such as a bundle's patients, hold no notes and are passed over."""
    id, metadata = fallback_id, {}
    try:
        id, kind = as_text(resource.get("id")) or id, resource["resourceType"]
        if kind == "Bundle":
            yield from _bundled(resource, binaries, depth)
        elif kind == "DocumentReference" or (kind == "DiagnosticReport" and not _is_lab_result(resource)):
            # Such a note says nothing of its patient, and so does not keep one.
            if {"entered-in-error", "cancelled"} & {resource.get("status"), resource.get("docStatus")}:
                raise RecordError("it is marked as entered in error, or as cancelled")
            metadata = {"patient_id": _patient(resource.get("subject", {}))}
            date, time = read_stamp(_when(resource))
            yield Note(id, _text(resource, binaries), date, metadata, time=time)
    except RecordError as error:
        yield Rejected(id, str(error), metadata)
    except _MALFORMED:
        yield Rejected(id, "it is not a valid FHIR resource", metadata)


def _bundled(bundle: dict[str, Any], binaries: Binaries, depth: int) -> Iterator[Note | Rejected]:
    if depth > limits.NESTING:
        raise RecordError(limits.TOO_DEEP)
    entries = [(as_text(e.get("fullUrl")), e["resource"]) for e in bundle.get("entry", ()) if "resource" in e]
    own = {
        name: resource
        for url, resource in entries
        if isinstance(resource, dict) and resource.get("resourceType") == "Binary"
        for name in (url, f"Binary/{resource.get('id')}")
    }
    for url, resource in entries:
        yield from notes_in(resource, lambda name: own.get(name) or binaries(name), url, depth + 1)


def _is_lab_result(report: dict[str, Any]) -> bool:
    return "result" in report and not report.get("presentedForm") and not report.get("conclusion")


def _patient(subject: dict[str, Any]) -> str | None:
    if reference := subject.get("reference"):
        return reference.partition("/_history/")[0].removeprefix("Patient/")
    identifier = subject.get("identifier", {})
    return identifier.get("value") and f"{identifier.get('system', '')}|{identifier['value']}".lstrip("|")


def _when(resource: dict[str, Any]) -> str:
    period = resource.get("context", {}).get("period") or resource.get("effectivePeriod", {})
    stamps = resource.get("effectiveDateTime"), period.get("start"), resource.get("date")
    return next(filter(None, stamps), None) or resource.get("issued", "")


def _text(resource: dict[str, Any], binaries: Binaries) -> str:
    """Attachments of different types are renderings of one note, and the plainest that can be read is read.

    Several of that type may be its pages or its addenda, and so all of them are read.
    """
    attachments = [each["attachment"] for each in resource.get("content", ())]
    attachments += resource.get("presentedForm", ())
    contained = {f"#{each.get('id')}": each for each in resource.get("contained", ())}
    faults = []
    for _, alike in groupby(sorted(attachments, key=_plainness), _plainness):
        texts = []
        for attachment in alike:
            try:
                texts.append(_attached(attachment, lambda name: contained.get(name) or binaries(name)))
            except RecordError as error:
                faults.append(error)
        if texts:
            return "\n\n".join(dict.fromkeys(texts))
    if isinstance(conclusion := resource.get("conclusion"), str):
        return document_text(conclusion.encode(), "utf-8")
    raise faults[0] if faults else RecordError("it has no attachment")


def _plainness(attachment: dict[str, Any]) -> int:
    media = attachment.get("contentType", "").lower().partition(";")[0]
    return next(rank for rank, name in enumerate(_RENDERINGS) if name in media)


def _attached(attachment: dict[str, Any], binaries: Binaries) -> str:
    if "data" not in attachment:
        url = attachment.get("url", "")
        named = re.search(r"(?:^|/)(Binary/[^/?#]+)", url)
        attachment = attachment | ((url and binaries(url)) or (named and binaries(named[1])) or {})
    if "data" not in attachment:
        raise RecordError("its attachment's data is not in the input. URLs are not followed")
    media = attachment.get("contentType", "").lower()
    charset = re.search(r'charset\s*=\s*"?([\w.-]+)', media)
    try:
        data = binascii.a2b_base64("".join(attachment["data"].split()), strict_mode=True)
    except ValueError:
        raise RecordError("its attachment is not base64") from None
    if media.startswith(("image/", "audio/", "video/")):
        raise RecordError("its attachment is a picture or a recording")
    return document_text(data, charset and charset[1], "html" in media)
