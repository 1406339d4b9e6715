"""Reads our XML back into a Note."""

import re
from collections import defaultdict
from typing import Any

import msgspec
from lxml.etree import _Element as Element

from semclf.errors import RecordError, SemclfError
from semclf.markup.values import CONTENT, column_of, restored
from semclf.markup.vocabulary import MENTIONS, NUMERIC, VERSION
from semclf.notes import MODIFIERS, Note


def from_element(root: Element) -> Note:
    """Read back the Note that `to_element` was given.

    Parameters
    ----------
    root : lxml element
        A `<note>`, such as one of those that `semclf extract -o notes.xml` writes.

    Examples
    --------
    >>> from semclf import extract, markup
    >>> note = extract("No fever.")
    >>> markup.from_element(markup.to_element(note)) == note
    True
    """
    if (version := root.get("version")) != VERSION:
        raise SemclfError(
            f"This release reads version {VERSION} of semclf's XML, and a note has version {version!r:.20}. "
            "If a later release wrote it, upgrade semclf."
        )
    try:
        note, parts = _values(root), _gather(root, defaultdict(list))
        (text,) = parts["text"]
        note["text"], note["metadata"] = text[CONTENT], dict(map(column_of, parts["meta"]))
        note["patient"], note["date_order"] = next(iter(parts["patient"]), {}), note.get("date-order")
        for tag, field in {"section": "sections", "sentence": "sentences", **MENTIONS}.items():
            found = parts[tag]
            note[field] = found if len(found) < 2 else sorted(found, key=lambda part: int(part["n"]))
        return msgspec.convert(note, Note, strict=False)
    except (ValueError, LookupError) as error:
        # Only the path of msgspec's message is safe to show: the rest may quote the note.
        place = re.search(r" - at `\$[\w.\[\]]*`$", str(error))
        raise RecordError(
            f"<note> lacks a part or has a wrong value{place[0] if place else ''}. Extract the note again."
        ) from None


def _gather(parent: Element, parts: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Lists the values of the outline's elements by tag, in one walk."""
    for element in parent:
        if (tag := element.tag) in MENTIONS or tag == "patient":
            parts[tag].append(_mention(element))
        else:
            parts[tag].append(_values(element))
            if len(element):
                _gather(element, parts)
    return parts


def _mention(element: Element) -> dict[str, Any]:
    """The fields of a mention, or of the patient."""
    values: dict[str, Any] = {"value": None, "unit": None} | _values(element)
    values["problem"], values["as_needed"] = values.get("name"), values.get("as-needed", False)
    values |= {"ancestors": [], "codes": [], "modifiers": [], "cues": []}
    for child in element:
        if (tag := child.tag) == "kind-of":
            values["ancestors"].append(_values(child)[CONTENT])
        elif tag == "coding":
            values["codes"].append((own := _values(child)) | {"code": own[CONTENT]})
        elif tag == "cue":
            values["cues"].append(_values(child))
        elif tag in MODIFIERS:
            values["modifiers"].append(_modifier(tag, _values(child)))
    return values


def _modifier(name: str, values: dict[str, Any]) -> dict[str, Any]:
    values["name"], content = name, values[CONTENT]
    if name in NUMERIC:
        values["number"] = None if content == "NaN" else content
    else:
        values["value"] = content
    return values


def _values(element: Element) -> dict[str, Any]:
    """An element's attributes and content, with forbidden characters put back."""
    values: dict[str, Any] = dict(element.items())
    values[CONTENT] = element.text or ""
    return restored(values) if "replaced" in values else values
