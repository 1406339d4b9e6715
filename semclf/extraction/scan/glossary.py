"""Compiles the names and small words of one kind of chart mention, for a scan of its own.

A word may mean different things to each kind: "daily" is a dose's frequency, and "left" a procedure's side.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.lexicon.variants import spellings
from semclf.extraction.scan.cache import cached
from semclf.extraction.scan.grammar import Grammar
from semclf.extraction.scan.knowledge import Entry, Knowledge, read_words, shipped_endings, tabulate
from semclf.extraction.scan.phrases import Scanner
from semclf.extraction.tables import own
from semclf.files import FileCopy
from semclf.notes import Concept, ConceptKind


class Sources(NamedTuple):
    """What a user adds to the shipped names and words. `key` changes with any of it."""

    key: str
    terms: Callable[[], Sequence[Concept]]
    words: Sequence[FileCopy]

    def added(self, kind: ConceptKind) -> list[Concept]:
        return [concept for concept in self.terms() if concept.kind == kind]


class Glossary(NamedTuple):
    lexicon: Lexicon
    names: Mapping[str, Entry]
    """By phrase. An entry that has a `problem`, here the name of a concept, is one of the scan's heads."""
    endings: Mapping[str, Entry] = {}
    spellings: Mapping[str, str] = {}

    def with_variants(self, misspellable: set[str], other_words: Iterable[str] = ()) -> Self:
        """With the endings that show a word's class, and the other spellings of the `misspellable` words.

        No word of a name, and none of the `other_words`, is taken for a misspelling.
        """
        classes = {ending: entry for ending, entry in shipped_endings().items() if not entry.problem}
        respelt = spellings(misspellable, [*self.names, *other_words])
        return self._replace(endings={**classes, **self.endings}, spellings=respelt)


def chart_scanner(
    sources: Sources,
    kind: str,
    grammar: Grammar,
    build: Callable[[], Glossary],
    borrowed: Sequence[str] = (),
) -> Scanner:
    """A phrase is a name before it is one of the kind's `words.tsv`, and that before it is a shared word.

    `borrowed` names more files of small words in the kind's grammar, which its own override.
    """

    def compiled() -> Knowledge:
        lexicon, names, endings, respelt = build()
        shared = read_words([own("scan/words"), *sources.words])
        # A shared phrase such as "surgery for" must not swallow a name.
        words = {p: e for p, e in shared.items() if not names.get(p.split()[0], Entry()).problem}
        words |= read_words(map(own, [*borrowed, f"{kind}s/words"]), grammar)
        words |= read_words(sources.words, grammar, kind)
        entries, tables = tabulate(words | dict(names), endings, respelt)
        return Knowledge(list(lexicon.concepts.values()), entries, tables)

    return Scanner(cached(f"{sources.key}-{kind}", compiled))
