"""Streams the elements of an XML file, and builds those that the XML writers share."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from semclf.errors import SemclfError
from semclf.formats.records import as_text
from semclf.formats.sources import InputFile
from semclf.markup import legal
from semclf.notes import Rejected

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


def elements(source: InputFile, tags: Collection[str], roots: Collection[str]) -> Iterator[Element]:
    """Each element of the tags, which is dropped once it has been used. Entities are never expanded."""
    parser = etree.XMLPullParser(
        tag=list(tags), encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False
    )
    checked = False
    try:
        with source.text() as file:
            for n, block in enumerate(iter(partial(file.read, 1 << 16), "")):
                parser.feed((block if n else block.lstrip()).encode())
                found = [element for _, element in parser.read_events()]
                if found:
                    checked = checked or _check(found[0].getroottree(), roots)
                    yield from found
                    last = found[-1]
                    found.clear()  # lxml must move an element that Python still holds, and frees the rest
                    if (parent := last.getparent()) is not None:
                        del parent[: parent.index(last)]
        _check(parser.close().getroottree(), roots)
    except etree.XMLSyntaxError as error:
        # The library's message may quote the note, so only the name of its kind is shown.
        kind = error.error_log.last_error.type_name if error.error_log.last_error else "ERR_DOCUMENT_EMPTY"
        cause = re.sub(r"^(ERR|WAR)_", "", kind).replace("_", " ").lower()
        raise SemclfError(f"line {error.lineno}: it is not well-formed XML ({cause}).") from None


def _check(tree: Any, roots: Collection[str]) -> bool:
    declared = tree.docinfo.internalDTD
    if declared is not None and (declared.system_url or declared.entities()):
        raise SemclfError("it declares entities or an outside DTD, which are never read. Remove its DOCTYPE.")
    if (root := tree.getroot().tag) not in roots:
        raise SemclfError(f"its root is <{root}>, and it is not XML from semclf, i2b2 or MedLEE, or C-CDA.")
    return True


def add(parent: Element | None, tag: str, content: str | None = None, /, **attributes: object) -> Element:
    """A new element. Characters that XML forbids become spaces, and attributes that are None are left out."""
    values = {name: legal(str(value)) for name, value in attributes.items() if value is not None}
    element = etree.Element(tag, values) if parent is None else etree.SubElement(parent, tag, values)
    element.text = content and legal(content)
    return element


def serialised(element: Element) -> bytes:
    return etree.tostring(element, encoding="utf-8") + b"\n"


def rejected(record: Rejected, metadata: Mapping[str, Any] | None = None) -> bytes:
    element = add(None, "rejected", id=record.id, error=record.error)
    for name, value in (metadata or {}).items():
        add(element, "meta", as_text(value), name=name)
    return serialised(element)
