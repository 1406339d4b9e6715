"""Patterns that can name tags and cues as well as classes.

They match a string that has one symbol for each phrase, and just one for a whole mention.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.lexicon.cues import FIELD_OF, SCOPES
from semclf.extraction.lexicon.tags import known_tags
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import Entry

FIRST = 0x100
"""The symbols start above the characters that mean something in a regular expression."""
NAME = r"[=:]?[A-Za-z][A-Za-z-]*"
ELEMENT = re.compile(rf"\(\?(?:<?[=!]|:)|(?P<anchor>!)?(?P<set>\[[^\]]*\]|{NAME})|\S")


class Alphabet:
    """Entries that no pattern could tell apart share their symbols."""

    def __init__(self, entries: Sequence[Entry], parts: Mapping[str, str]) -> None:
        """`parts` are pieces of patterns, by their names in capitals."""
        self._parts = parts
        self._classes: dict[str, str] = {}
        signatures = [(e.kind, e.tags, (e.cue.scope, e.cue.values) if e.cue else None) for e in entries]
        distinct = sorted(dict.fromkeys(signatures), key=lambda signature: signature[0])
        number = {signature: FIRST + i for i, signature in enumerate(distinct)}
        self.mention, self.owned = len(distinct), 2 * len(distinct)
        """What to add to an entry's code where it heads a mention, or one that is known to exist."""
        self.codes = [number[signature] for signature in signatures]
        """For each entry, the code of its symbol."""
        self.symbols = list(map(chr, self.codes))
        self._all = set(range(FIRST, FIRST + 3 * len(distinct)))
        classes = {letter: name for name, letter in KINDS.items()}
        self._named: dict[str, set[int]] = defaultdict(set)
        for (kind, tags, cue), code in number.items():
            cued = [f":{cue[0]}", *(f"={value}" for _, value in cue[1])] if cue else []
            for name in classes[kind], *cued:
                self._named[name].add(code)
            for tag in tags:
                self._named[tag] |= {code, code + self.mention, code + self.owned}
            self._named["mention"] |= {code + self.mention, code + self.owned}
            self._named["owned"].add(code + self.owned)

    def anchors(self, pattern: str) -> list[set[int]]:
        """The symbols of each element that is marked `!`. A sentence must hold one of each."""
        return [self.codes_of(found["set"]) for found in ELEMENT.finditer(pattern) if found["anchor"]]

    def compile(self, pattern: str) -> re.Pattern[str]:
        """Only `< >` captures."""
        return re.compile(self._source(pattern))

    def _source(self, pattern: str) -> str:
        pieces = []
        for found in ELEMENT.finditer(pattern):
            if (name := found["set"]) in self._parts:
                pieces.append(f"(?:{self._source(self._parts[name])})")
            elif name:
                pieces.append(self._class(name))
            else:
                pieces.append({"(": "(?:", "<": "(", ">": ")"}.get(found[0], found[0]))
        return "".join(pieces)

    def _class(self, element: str) -> str:
        """As a class of characters, which is quicker to compile the fewer it lists."""
        if element not in self._classes:
            codes = self.codes_of(element)
            few = 0 < len(codes) < len(self._all) / 2
            self._classes[element] = f"[{_ranges(codes)}]" if few else f"[^{_ranges(self._all - codes)}]"
        return self._classes[element]

    def codes_of(self, element: str) -> set[int]:
        """The symbols that a name or a `[set]` stands for."""
        element = self._parts.get(element, element)
        if element.startswith("["):
            members = set().union(*map(self.codes_of, re.findall(NAME, element)))
            return self._all - members if element.startswith("[^") else members
        if element not in self._named:
            names = {*KINDS, *known_tags(), *(f":{s}" for s in SCOPES), *(f"={v}" for v in FIELD_OF)}
            if element not in names:
                raise SemclfError(f"'{element}' is no class, tag or part.{did_you_mean(element, names)}")
        return self._named[element]


def _ranges(codes: Iterable[int]) -> str:
    runs = [[c for _, c in run] for _, run in groupby(enumerate(sorted(codes)), lambda p: p[1] - p[0])]
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs) or "\0"
