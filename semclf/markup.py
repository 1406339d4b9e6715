"""A Note to and from our XML, and the vocabulary that rules may use. docs/xml.md describes the form."""

import datetime
import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import asdict

from semclf.errors import RecordError, SemclfError
from semclf.notes import FIELDS, MODIFIERS, Cue, Evidence, Finding, Modifier, Note, Section, Sentence

VERSION = "1"
NUMERIC = ("ago", "age", "duration", "amount")
"""The modifiers whose content is their number, so that a rule can say `ago < 1`."""

_SPAN = ("start", "end")
ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "note": ("version", "id", "date", "lexicon"),
    "meta": ("name", "type"),
    "text": (),
    "section": ("n", "name", *_SPAN, "body"),
    "sentence": ("n", *_SPAN, "text"),
    "problem": ("n", "name", "certainty", "status", "subject", *_SPAN, "text", "sentence", "section", "code"),
    "kind-of": (),
    "cue": ("field", *_SPAN, "text"),
    **{name: ("value" if name in NUMERIC else "number", *_SPAN, "unit") for name in MODIFIERS},
}
CHILDREN: dict[str, tuple[str, ...]] = {
    "note": ("meta", "text", "section", "sentence"),
    "section": ("section", "sentence"),
    "sentence": ("problem",),
    "problem": ("kind-of", *MODIFIERS, "cue"),
}
VALUES: dict[str, tuple[str, ...]] = {
    **{f"problem/@{field}": values for field, values in FIELDS.items()},
    "cue/@field": tuple(FIELDS),
    "degree": ("mild", "moderate", "severe"),
    "change": ("increase", "decrease", "worse", "better", "unchanged", "new", "recurrent", "stopped"),
    "course": ("acute", "subacute", "chronic"),
    "frequency": ("daily", "regular", "occasional"),
}
"""The parts that hold one of a fixed list of values."""

ENCLOSING = "enclosing section"
"""Among a tree's `names`, it asks for only those sections that lie around its sentences."""

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTENT, _ROOT = ".", 0
_META_TYPES = {
    kind.__name__: kind
    for kind in (datetime.date, datetime.datetime, datetime.time, datetime.timedelta, Decimal, bytes)
}

Node = tuple[int, str, tuple[tuple[str, str], ...]]
"""An element: the position of its parent, its tag, and its attributes and content."""


class Tree:
    """A note's XML, or the part of it that a rule needs.

    `findings` and `sentences` are the indexes of those to hold. `names` lists the optional elements and the
    attributes (as `@name`) to hold. None means all.
    """

    def __init__(
        self,
        note: Note,
        findings: Iterable[int] | None = None,
        sentences: Iterable[int] | None = None,
        names: frozenset[str] | None = None,
    ) -> None:
        self.note, self._names = note, names
        self._attributes = None if names is None else _attributes(names)
        self.nodes: list[Node] = []
        """The elements, in order. Equal trees can be told from these, before lxml has built them."""
        self._origins: list[tuple[object, Finding | None]] = []
        header = {"version": VERSION, "id": note.id, "date": note.date, "lexicon": note.lexicon}
        self._add(_ROOT, "note", header, "the whole note")
        if self._holds("meta"):
            for name, value in note.metadata.items():
                self._add(_ROOT, "meta", {"name": name, **_meta(value)}, f"column {name}")
        if self._holds("text"):
            self._add(_ROOT, "text", {_CONTENT: note.text}, "the whole note")
        self._add_outline(
            range(len(note.findings)) if findings is None else findings,
            range(len(note.sentences)) if sentences is None else sentences,
        )

    @cached_property
    def root(self) -> Element:
        return built(self.nodes)

    def evidence(self, position: int) -> Evidence:
        """What the element at this position of `root.iter()` stands for in the note."""
        part, finding = self._origins[position]
        if not isinstance(part, Finding | Modifier | Cue | Sentence | Section):
            return Evidence(str(part))
        end = part.body if isinstance(part, Section) else part.end
        return Evidence(self.note.text[part.start : end], part.start, end, finding)

    def _add_outline(self, findings: Iterable[int], sentences: Iterable[int]) -> None:
        note, homes = self.note, defaultdict(list)
        for n in findings:
            homes[note.findings[n].sentence].append(n)
        parts = [(note.sentences[n].start, 1, n) for n in sentences if n < len(note.sentences)]
        parts += [(section.start, -section.end, n) for n, section in self._sections(parts)]
        opened = [(_ROOT, float("inf"))]
        for start, order, n in sorted(parts):
            while opened[-1][1] <= start:
                opened.pop()
            if order <= 0:
                section = note.sections[n]
                element = self._add(opened[-1][0], "section", {"n": n, **asdict(section)}, section)
                opened.append((element, min(section.end, opened[-1][1])))
            else:
                sentence = note.sentences[n]
                values = {"n": n, **asdict(sentence), "text": note.text[start : sentence.end]}
                self._add_problems(self._add(opened[-1][0], "sentence", values, sentence), homes.pop(n, ()))
        for homeless in homes.values():
            self._add_problems(_ROOT, homeless)

    def _sections(self, sentences: list[tuple[int, int, int]]) -> Iterable[tuple[int, Section]]:
        sections = enumerate(self.note.sections)
        if self._holds("section"):
            return sections
        starts = sorted(start for start, _, _ in sentences) if self._holds(ENCLOSING) else []
        return [(n, s) for n, s in sections if bisect_left(starts, s.start) < bisect_left(starts, s.end)]

    def _add_problems(self, parent: int, findings: Iterable[int]) -> None:
        for n in findings:
            finding = self.note.findings[n]
            values = {"n": n, "name": finding.problem, **asdict(finding)}
            del values["problem"], values["ancestors"], values["modifiers"], values["cues"]
            element = self._add(parent, "problem", values, finding, finding)
            for ancestor in finding.ancestors if self._holds("kind-of") else ():
                self._add(element, "kind-of", {_CONTENT: ancestor}, finding, finding)
            for modifier in finding.modifiers:
                if self._holds(modifier.name):
                    values = asdict(modifier)
                    content = values.pop("number" if values.pop("name") in NUMERIC else "value")
                    values[_CONTENT] = "NaN" if content is None else content
                    self._add(element, modifier.name, values, modifier, finding)
            for cue in finding.cues if self._holds("cue") else ():
                self._add(element, "cue", asdict(cue), cue, finding)

    def _holds(self, name: str) -> bool:
        return self._names is None or name in self._names

    def _add(
        self, parent: int, tag: str, values: dict[str, Any], part: object, finding: Finding | None = None
    ) -> int:
        names = values if self._attributes is None else self._attributes[tag]
        held = [(name, str(value)) for name in names if (value := values.get(name)) is not None]
        self.nodes.append((parent, tag, tuple(held)))
        self._origins.append((part, finding))
        return len(self.nodes) - 1


@lru_cache(256)
def _attributes(names: frozenset[str]) -> dict[str, list[str]]:
    """For each tag, its attributes among the names, and its content."""
    return {tag: [*(a for a in own if f"@{a}" in names), _CONTENT] for tag, own in ATTRIBUTES.items()}


def built(nodes: Iterable[Node]) -> Element:
    elements: list[Element] = []
    for parent, tag, pairs in nodes:
        values = dict(pairs)
        if _FORBIDDEN.search("".join(values.values())):
            values = _replace_forbidden(values)
        content = values.pop(_CONTENT, None)
        elements.append(
            etree.SubElement(elements[parent], tag, values) if elements else etree.Element(tag, values)
        )
        elements[-1].text = content
    return elements[0]


def to_element(note: Note) -> Element:
    return Tree(note).root


def from_element(root: Element) -> Note:
    """The Note that `to_element` was given."""
    if (version := root.get("version")) != VERSION:
        raise SemclfError(
            f"This release reads version {VERSION} of semclf's XML, and a note has version {version!r:.20}. "
            "If a later release wrote it, upgrade semclf."
        )
    try:
        note, parts = _values(root), _gather(root, defaultdict(list))
        (text,) = parts["text"]
        note["text"], note["metadata"] = text[_CONTENT], dict(map(_column, parts["meta"]))
        for field, tag in ("sections", "section"), ("sentences", "sentence"), ("findings", "problem"):
            found = parts[tag]
            note[field] = found if len(found) < 2 else sorted(found, key=lambda part: int(part["n"]))
        return msgspec.convert(note, Note, strict=False)
    except (ValueError, LookupError) as error:
        # Only the path of msgspec's message is safe to show: the rest may quote the note.
        place = re.search(r" - at `\$[\w.\[\]]*`$", str(error))
        raise RecordError(
            f"<note> lacks a part or has a wrong value{place[0] if place else ''}. Extract the note again."
        ) from None


def legal(text: str) -> str:
    """The text with a space for each character that XML forbids, so that offsets hold."""
    return _FORBIDDEN.sub(" ", text)


def _gather(parent: Element, parts: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Lists the values of the outline's elements by tag, in one walk."""
    for element in parent:
        if (tag := element.tag) == "problem":
            parts[tag].append(_finding(element))
        else:
            parts[tag].append(_values(element))
            if len(element):
                _gather(element, parts)
    return parts


def _finding(problem: Element) -> dict[str, Any]:
    values = _values(problem)
    values["problem"] = values["name"]
    values["ancestors"], values["modifiers"], values["cues"] = ancestors, modifiers, cues = [], [], []
    for child in problem:
        if (tag := child.tag) == "kind-of":
            ancestors.append(_values(child)[_CONTENT])
        elif tag == "cue":
            cues.append(_values(child))
        elif tag in MODIFIERS:
            modifiers.append(_modifier(tag, _values(child)))
    return values


def _modifier(name: str, values: dict[str, Any]) -> dict[str, Any]:
    values["name"], content = name, values[_CONTENT]
    if name in NUMERIC:
        values["number"] = None if content == "NaN" else content
    else:
        values["value"] = content
    return values


def _meta(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {_CONTENT: value}
    if (kind := type(value).__name__) in _META_TYPES:
        return {"type": kind, _CONTENT: msgspec.to_builtins(value)}
    return {"type": "json", _CONTENT: json.dumps(value, default=str)}


def _column(meta: dict[str, Any]) -> tuple[str, Any]:
    kind, content = meta.get("type"), meta[_CONTENT]
    if kind == "json":
        return meta["name"], json.loads(content)
    return meta["name"], content if kind is None else msgspec.convert(content, _META_TYPES[kind])


def _replace_forbidden(values: dict[str, str]) -> dict[str, str]:
    """Makes each value legal, and lists the original characters as `name:offset:hex`."""
    replaced = " ".join(
        f"{name}:{match.start()}:{ord(match[0]):x}"
        for name, value in values.items()
        for match in _FORBIDDEN.finditer(value)
    )
    return {name: legal(value) for name, value in values.items()} | {"replaced": replaced}


def _values(element: Element) -> dict[str, Any]:
    """An element's attributes and content, with forbidden characters put back."""
    values: dict[str, Any] = dict(element.items())
    values[_CONTENT] = element.text or ""
    return _restore_forbidden(values) if "replaced" in values else values


def _restore_forbidden(values: dict[str, str]) -> dict[str, str]:
    characters: dict[str, list[str]] = {}
    for entry in values["replaced"].split():
        name, offset, code = entry.split(":")
        if name not in characters:
            characters[name] = list(values[name])
        characters[name][int(offset)] = chr(int(code, 16))
    return values | {name: "".join(restored) for name, restored in characters.items()}
