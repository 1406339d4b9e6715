"""A Note as XML: all of it, or the part that a rule reads."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import asdict

from semclf.markup.values import CONTENT, escaped, meta_of
from semclf.markup.vocabulary import ATTRIBUTES, NUMERIC, VERSION
from semclf.notes import Cue, Evidence, Finding, Modifier, Note, Section, Sentence

ENCLOSING = "enclosing section"
"""Among a tree's `names`, it asks for only those sections that lie around its sentences."""

_ROOT = 0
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
                self._add(_ROOT, "meta", {"name": name, **meta_of(value)}, f"column {name}")
        if self._holds("text"):
            self._add(_ROOT, "text", {CONTENT: note.text}, "the whole note")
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
                self._add(element, "kind-of", {CONTENT: ancestor}, finding, finding)
            for modifier in finding.modifiers:
                if self._holds(modifier.name):
                    values = asdict(modifier)
                    content = values.pop("number" if values.pop("name") in NUMERIC else "value")
                    values[CONTENT] = "NaN" if content is None else content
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
    return {tag: [*(a for a in own if f"@{a}" in names), CONTENT] for tag, own in ATTRIBUTES.items()}


def built(nodes: Iterable[Node]) -> Element:
    elements: list[Element] = []
    for parent, tag, pairs in nodes:
        values = escaped(dict(pairs))
        content = values.pop(CONTENT, None)
        elements.append(
            etree.SubElement(elements[parent], tag, values) if elements else etree.Element(tag, values)
        )
        elements[-1].text = content
    return elements[0]


def to_element(note: Note) -> Element:
    return Tree(note).root
