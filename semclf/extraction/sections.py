"""Finds a note's headers, and how far each one governs."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate

from semclf.extraction.cues import Values, parse_values
from semclf.extraction.sentences import BULLET, Splitter
from semclf.extraction.tables import items, own, rows
from semclf.files import Source
from semclf.notes import Section, Sentence

PART = "part"
"""The row of headers that always divide a section, such as `HEENT:`."""
LABELLED = re.compile(r"[#*_= ]*(?:\d{1,2}[.)]\s*)?([A-Za-z][A-Za-z/&,'’() \t-]{0,60})[*_]*:[*_]*")
BARE = re.compile(
    r"[#*_= ]*([A-Za-z][A-Za-z/& ]{0,40}?)[*_= ]*(?:\.?$|[-–—;](?!\w)|(?<=[A-Z]{2}[A-Zx])[ ,](?=\s*[A-Z]?[a-z]))"
)
WORD = re.compile(r"(?<![^\s,;.)])[A-Z]")
LONGEST_HEADER, MOST_WORDS = 40, 5


class Layout:
    def __init__(self, files: Iterable[Source] = ()) -> None:
        self._splitter = Splitter()
        self._names: dict[str, str] = {}
        self.defaults: dict[str, Values] = {}
        """What each section says of the findings in it."""
        for source in (own("sections"), *files):
            for place, (name, sets, headers) in rows(source, "section", "sets", "headers"):
                name = name.lower()
                self.defaults[name] = parse_values(sets, place) or self.defaults.get(name, ())
                self._names |= dict.fromkeys((name, *items(headers.lower())), name)
        self._wild = [header for header in self._names if "*" in header]
        self._patterns = re.compile("|".join(f"(?P<h{i}>{translate(h)})" for i, h in enumerate(self._wild)))

    def read(self, text: str) -> tuple[tuple[Section, ...], tuple[Sentence, ...]]:
        """A main section's header is a sentence of its own; a label inside it stays with its words."""
        sentences: list[Sentence] = []
        sections: list[list] = []  # name, start, end, body
        main = part = None
        previous = 0
        for start, end, name, body in self._pieces(text):
            gap = text[previous:start]
            new_line, new_paragraph = "\n" in gap or "\r" in gap or not previous, gap.count("\n") > 1
            filled = main is not None and previous > main[3]
            if part and (name or new_line):
                part[2], part = previous, None
            if name:
                known = self._names.get(name)
                inline = filled and "\n" not in text[main[3] : main[3] + 3]  # type: ignore[index]
                if known != PART and (
                    known or (new_paragraph and filled) or (new_line and inline) or not main
                ):
                    if main:
                        main[2] = previous
                    main = [name, start, len(text.rstrip()), body]
                    sections.append(main)
                    if known:
                        sentences.append(Sentence(start, body))
                        start = end - len(text[body:end].lstrip())
                else:
                    part = [name, start, end, body]
                    sections.append(part)
            elif (
                main
                and new_paragraph
                and filled
                and self.defaults.get(main[0])
                and not BULLET.match(text, start)
            ):
                main[2], main = previous, None  # a new paragraph of prose is no longer family history
            if start < end:
                sentences.append(Sentence(start, end))
            if part:
                part[2] = end
            previous = end
        return tuple([Section(*section) for section in sections]), tuple(sentences)

    def _pieces(self, text: str) -> Iterator[tuple[int, int, str, int]]:
        """The sentences, cut before each header, with the header's name and end."""
        for start, end in self._splitter.split(text):
            colon = text.find(":", start, end)
            name, body = "", start
            if colon >= 0 and (label := LABELLED.match(text, start, end)):
                name, body = self._name(label[1]), label.end()
            elif (not start or text[start - 1] in "\r\n") and (label := BARE.match(text, start, end)):
                name, body = self._names.get(label[1].lower(), ""), label.end()
                name = "" if name == PART or label[1].islower() else name
            while colon >= 0:
                if (colon >= body or name not in self._names) and (inner := self._inline(text, start, colon)):
                    yield start, start + len(text[start : inner[0]].rstrip()), name * (body <= inner[0]), body
                    (start, name), body = inner, colon + 1
                colon = text.find(":", colon + 1, end)
            yield start, end, name, body

    def _name(self, label: str) -> str:
        """A known header's section, another short header itself, or nothing."""
        words = label.lower().split()
        header = " ".join(words)
        if name := self._names.get(header):
            return header if name == PART else name
        if len(words) > MOST_WORDS + 2 * label.isupper() or (
            len(words) > 3 and not (label.isupper() or label.istitle())
        ):
            return ""
        found = self._patterns.match(header)
        return self._names[self._wild[int(found.lastgroup[1:])]] if found and found.lastgroup else header

    def _inline(self, text: str, start: int, colon: int) -> tuple[int, str] | None:
        """A known header that ends at this colon, in the middle of a sentence."""
        for word in WORD.finditer(text, max(start + 1, colon - LONGEST_HEADER), colon):
            name = self._names.get(text[word.start() : colon].lower().rstrip())
            before = text[max(start, word.start() - 20) : word.start()].split()
            # "Smoking History:" is one label, and no "History:".
            joined = len(before) == 1 and word.start() - start < 20 and before[0].isalpha()
            if name and name != PART and before and not joined:
                return word.start(), name
        return None
