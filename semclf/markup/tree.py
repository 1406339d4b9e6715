"""A Note, or a patient's notes, as XML: all of it, or the part that a rule reads."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element
from msgspec import Struct
from msgspec.structs import asdict, replace

from semclf.markup.values import CONTENT, escaped, meta_of, spelt
from semclf.markup.vocabulary import ATTRIBUTES, MENTIONS, NUMERIC, VERSION
from semclf.notes import Evidence, Mention, Note, Section

ENCLOSING = "enclosing section"
"""Among a tree's `names`, it asks for only those sections that lie around its sentences."""

_START = attrgetter("start")

Node = tuple[int, str, tuple[tuple[str, str], ...]]
"""An element: the position of its parent, its tag, and its attributes and content."""
Held = tuple[str, int, Mention]
"""A mention, with its tag and its index in the Note's own list."""


class NotePart(Struct, frozen=True):
    """A note, with those of its mentions and the indexes of those of its sentences that a tree holds."""

    note: Note
    mentions: Sequence[Held]
    sentences: Iterable[int]

    @classmethod
    def whole(cls, note: Note) -> "NotePart":
        held = [(tag, *each) for tag, field in MENTIONS.items() for each in enumerate(getattr(note, field))]
        return cls(note, held, range(len(note.sentences)))


class Tree:
    """The XML of one note or, given the `patient`, a `<record>` of several.

    `names` lists the optional elements and the attributes (as `@name`) to hold. None means all.
    """

    def __init__(
        self, parts: Iterable[NotePart], patient: str | None = None, names: frozenset[str] | None = None
    ) -> None:
        self._patient, self._names, self._attributes = patient, names, _attributes(names)
        self.nodes: list[Node] = []
        """The elements, in order. Equal trees can be told from these, before lxml has built them."""
        self._origins: list[tuple[Any, Held | None, Note | None]] = []
        self._note: Note | None = None
        if patient is not None:
            self._add(0, "record", {"id": patient}, "the whole record")
        for shown in parts:
            self._add_note(shown)

    @cached_property
    def root(self) -> Element:
        return built(self.nodes)

    def evidence(self, position: int) -> Evidence:
        """What the element at this position of `root.iter()` stands for in its note."""
        part, held, note = self._origins[position]
        if note is None or isinstance(part, str):
            found = Evidence(part)
        else:
            end = part.body if isinstance(part, Section) else part.end
            mention: Any = {"finding" if held[0] == "problem" else held[0]: held[2]} if held else {}
            found = Evidence(note.text[part.start : end], part.start, end, **mention)
        if note is None or self._patient is None:
            return found
        begun = bisect_right(note.sentences, -1 if found.start is None else found.start, key=_START)
        sentence = note.text[(own := note.sentences[begun - 1]).start : own.end] if begun else None
        return replace(found, note=note.id, date=note.date, sentence=sentence)

    def _add_note(self, shown: NotePart) -> None:
        self._note = note = shown.note
        header = {"version": VERSION, "date-order": note.date_order, **asdict(note)}
        root = self._add(0, "note", header, "the whole note")
        if self._holds("meta"):
            for name, value in note.metadata.items():
                self._add(root, "meta", {"name": name, **meta_of(value)}, f"column {name}")
        if self._holds("text"):
            self._add(root, "text", {CONTENT: note.text}, "the whole note")
        if self._holds("patient"):
            cues = note.patient.cues
            element = self._add(root, "patient", spelt(note.patient), cues[0] if cues else "the patient")
            for cue in cues if self._holds("cue") else ():
                self._add(element, "cue", asdict(cue), cue)
        self._add_outline(root, shown)

    def _add_outline(self, root: int, shown: NotePart) -> None:
        note, homes = shown.note, defaultdict(list)
        for held in sorted(shown.mentions, key=lambda held: held[2].start):
            homes[held[2].sentence].append(held)
        parts = [(note.sentences[n].start, 1, n) for n in shown.sentences if n < len(note.sentences)]
        parts += [(section.start, -section.end, n) for n, section in self._sections(note, parts)]
        opened = [(root, float("inf"))]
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
                self._add_mentions(self._add(opened[-1][0], "sentence", values, sentence), homes.pop(n, ()))
        for homeless in homes.values():
            self._add_mentions(root, homeless)

    def _sections(self, note: Note, sentences: list[tuple[int, int, int]]) -> Iterable[tuple[int, Section]]:
        sections = enumerate(note.sections)
        if self._holds("section"):
            return sections
        starts = sorted(start for start, _, _ in sentences) if self._holds(ENCLOSING) else []
        return [(n, s) for n, s in sections if bisect_left(starts, s.start) < bisect_left(starts, s.end)]

    def _add_mentions(self, parent: int, mentions: Iterable[Held]) -> None:
        for held in mentions:
            tag, n, mention = held
            values = asdict(mention) if tag == "problem" else spelt(mention)
            element = self._add(parent, tag, {"n": n, "name": mention.name, **values}, mention, held)
            for ancestor in mention.ancestors if self._holds("kind-of") else ():
                self._add(element, "kind-of", {CONTENT: ancestor}, mention, held)
            for code in values.get("codes", ()) if self._holds("coding") else ():
                self._add(element, "coding", {**asdict(code), CONTENT: code.code}, mention, held)
            for modifier in values.get("modifiers", ()):
                if self._holds(modifier.name):
                    content = modifier.number if modifier.name in NUMERIC else modifier.value
                    own = {**asdict(modifier), CONTENT: "NaN" if content is None else content}
                    self._add(element, modifier.name, own, modifier, held)
            for cue in mention.cues if self._holds("cue") else ():
                self._add(element, "cue", asdict(cue), cue, held)

    def _holds(self, name: str) -> bool:
        return self._names is None or name in self._names

    def _add(
        self, parent: int, tag: str, values: dict[str, Any], part: object, held: Held | None = None
    ) -> int:
        pairs = [(name, str(v)) for name in self._attributes[tag] if (v := values.get(name)) is not None]
        self.nodes.append((parent, tag, tuple(pairs)))
        self._origins.append((part, held, self._note))
        return len(self.nodes) - 1


@lru_cache(256)
def _attributes(names: frozenset[str] | None) -> dict[str, list[str]]:
    """For each tag, its attributes among the names, and its content."""
    return {
        tag: [*(name for name in own if names is None or f"@{name}" in names), CONTENT]
        for tag, own in ATTRIBUTES.items()
    }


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
    """Give the XML that rules query, which `from_element` reads back.

    Parameters
    ----------
    note : Note
        An extracted note.

    Examples
    --------
    >>> from semclf import extract, markup
    >>> markup.to_element(extract("No fever.")).xpath("//problem/@certainty")
    ['no']
    """
    return Tree([NotePart.whole(note)]).root
