"""C-CDA: the titles and narrative of its sections, its patient and its date. Coded entries are not read."""

import binascii
import re
from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from semclf.errors import RecordError
from semclf.formats import limits
from semclf.formats.dates import read_stamp
from semclf.formats.documents import html
from semclf.notes import Note, Rejected

PROLOG = 1 << 16
"""How far into a file the root may stand."""

Converter = Callable[[bytes], str]
"""Gives the text of a body that is not XML, such as a PDF."""

_ROOT = re.compile(
    r"[\s\ufeff]*+(?>(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>\s*)*)"
    r"<(?:\w+:)?ClinicalDocument[\s>]",
    re.DOTALL,
)
_AS_HTML = {"paragraph": "p", "item": "li", "list": "ul", "content": "span", "footnote": "div"}
_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"


def is_ccda(body: str) -> bool:
    return _ROOT.match(body, 0, PROLOG) is not None


class ClinicalDocument:
    def __init__(self, markup: str) -> None:
        from lxml import etree

        limits.check_markup(len(markup))
        # A huge tree is one with a long attachment. Its nesting is limited as it is walked.
        parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, huge_tree=True)
        try:
            self._root: Any = etree.fromstring(markup.lstrip("\ufeff \t\r\n").encode(), parser)
        except etree.XMLSyntaxError as error:  # its message may quote the note
            raise RecordError(f"its C-CDA is not well-formed XML, at line {error.lineno}") from None
        if self._root.getroottree().docinfo.internalDTD is not None:
            raise RecordError("its C-CDA has a DOCTYPE, which is never read")

    def note(self, fallback_id: str, convert: Converter) -> Note | Rejected:
        own = self._root.find("{*}id")
        id = fallback_id if own is None else own.get("extension") or own.get("root") or fallback_id
        metadata = {"patient_id": self._patient()}
        made = self._root.find("{*}effectiveTime[@value]")
        when = "" if made is None else made.get("value")
        try:
            date, time = read_stamp(when)
            return Note(id, self.text(convert), date, metadata, time=time)
        except RecordError as error:
            return Rejected(id, str(error), metadata)

    def _patient(self) -> str | None:
        """As HL7 v2 writes an id with the authority that gave it."""
        ids = self._root.findall("{*}recordTarget/{*}patientRole/{*}id")
        for id in sorted(ids, key=lambda id: id.get("root") == _SOCIAL_SECURITY):
            number, authority = id.get("extension"), id.get("root")
            if not id.get("nullFlavor") and (number or authority):
                return "^^^".join(filter(None, [number, authority]))
        return None

    def text(self, convert: Converter) -> str:
        if (body := self._root.find("{*}component/{*}nonXMLBody/{*}text")) is not None:
            return _unstructured(body, convert)
        sections = self._root.iterfind("{*}component/{*}structuredBody//{*}section")
        page = "".join(part for section in sections for part in _section(section))
        if not page:
            raise RecordError("its C-CDA has no section with a title or a narrative")
        return html.to_text(f"<div>{page}</div>")


def _unstructured(body: Any, convert: Converter) -> str:
    content = "".join(body.itertext()).strip()
    if not content or body.get("compression"):
        raise RecordError("its C-CDA points to its text, or holds it compressed. URLs are not followed")
    try:
        data = binascii.a2b_base64(content) if body.get("representation") == "B64" else content.encode()
    except ValueError:
        raise RecordError("the body of its C-CDA is not base64") from None
    if is_ccda(data[:PROLOG].decode(errors="replace")):
        raise RecordError("the body of its C-CDA is another C-CDA")
    return convert(data)


def _section(section: Any) -> Iterator[str]:
    """The colon makes any title a header, so that it ends the section before it."""
    if title := section.findtext("{*}title", "").strip().removesuffix(":"):
        yield f"<h2>{escape(title)}:</h2>"
    if (narrative := section.find("{*}text")) is not None:
        # Without tags, only its own line ends can shape it.
        typed = not len(narrative) and "\n" in (narrative.text or "").strip()
        yield f"<pre>{escape(narrative.text.strip())}</pre>" if typed else f"<div>{_inside(narrative)}</div>"


def _inside(parent: Any, depth: int = 0) -> str:
    limits.check_markup(depth=depth)
    parts = [escape(parent.text or "")]
    for element in parent:
        if isinstance(element.tag, str) and element.get("revised") != "delete":
            name = element.tag.rpartition("}")[2]
            tag = "ol" if element.get("listType") == "ordered" else _AS_HTML.get(name, name)
            parts.append("<br>" if tag == "br" else f"<{tag}>{_inside(element, depth + 1)}</{tag}>")
        parts.append(escape(element.tail or ""))
    return "".join(parts)
