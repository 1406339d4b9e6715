"""Recognises section headers: before a colon, alone on a line, or in the middle of a sentence."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate

from semclf.extraction.lexicon.cues import Values, parse_values
from semclf.extraction.lexicon.roles import words_for
from semclf.extraction.tables import items, own, rows
from semclf.files import FileCopy

PART = "part"
"""The row of headers that always divide a section, such as `HEENT:`."""
LABELLED = re.compile(r"[#*_= ]*(?:\d{1,2}[.)]\s*)?([A-Za-z][A-Za-z/&,'’() \t-]{0,60})[*_]*:[*_]*")
BARE = re.compile(
    rf"""[#*_= ]{{0,9}} ([A-Za-z][A-Za-z/& ]{{0,40}}?) [*_= ]{{0,9}}
        (?: \.?$ | [-–—;](?!\w)
          | (?<=[A-Z]{{2}}[A-Zx]) [ ,] (?=\s*[A-Z]?[a-z]) (?!(?:{"|".join(words_for("completing"))})\b) )""",
    re.VERBOSE,
)
CAPITAL = re.compile(r"(?<![^\s,;.)])[A-Z]")
LONGEST_INLINE = 40


class Headers:
    def __init__(self, files: Iterable[FileCopy]) -> None:
        self.names: dict[str, str] = {}
        self.defaults: dict[str, Values] = {}
        """What each section says of the findings in it."""
        for source in (own("layout/sections"), *files):
            for place, (name, sets, headers) in rows(source, "section", "sets", "headers"):
                name = name.lower()
                self.defaults[name] = parse_values(sets, place) or self.defaults.get(name, ())
                self.names |= dict.fromkeys((name, *items(headers.lower())), name)
        self._wild = [header for header in self.names if "*" in header]
        self._patterns = re.compile("|".join(f"(?P<h{i}>{translate(h)})" for i, h in enumerate(self._wild)))

    def cut(self, text: str, sentences: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int, str, int]]:
        """The sentences, cut before each header, each with its header's name (or none) and end."""
        for start, end in sentences:
            colon = text.find(":", start, end)
            name, body = "", start
            if colon >= 0 and (label := LABELLED.match(text, start, end)):
                name, body = self._name(label[1]), label.end()
            elif (not start or text[start - 1] in "\r\n") and (label := BARE.match(text, start, end)):
                name, body = self._main("" if label[1].islower() else label[1]), label.end()
            while colon >= 0:
                if (colon >= body or name not in self.names) and (inner := self._inline(text, start, colon)):
                    before = start + len(text[start : inner[0]].rstrip())
                    yield start, before, name if body <= before else "", body
                    (start, name), body = inner, colon + 1
                colon = text.find(":", colon + 1, end)
            yield start, end, name, body

    def _main(self, label: str) -> str:
        name = self.names.get(" ".join(label.lower().split()), "")
        return "" if name == PART else name

    def _name(self, label: str) -> str:
        """A known header's section, another short header itself, or nothing."""
        words = label.lower().split()
        header = " ".join(words)
        if header in self.names:
            return self._main(header) or header
        if len(words) > (7 if label.isupper() else 5 if label.istitle() else 3):
            return ""
        found = self._patterns.match(header)
        return self.names[self._wild[int(found.lastgroup[1:])]] if found and found.lastgroup else header

    def _inline(self, text: str, start: int, colon: int) -> tuple[int, str] | None:
        """A known header that ends at this colon, in the middle of a sentence."""
        for capital in CAPITAL.finditer(text, max(start + 1, colon - LONGEST_INLINE), colon):
            at = capital.start()
            one_label = at - start < 20 and text[start:at].strip().isalpha()  # "Smoking History:"
            if not one_label and (name := self._main(text[at:colon])):
                return at, name
        return None
