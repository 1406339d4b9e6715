"""The words that open a stage, such as "grade" and "NYHA class"."""

from collections.abc import Container, Iterable

from semclf.errors import SemclfError
from semclf.extraction.tables import items, rows, shipped
from semclf.files import FileCopy

NO_STAGE = "none"
StageMeanings = dict[str, tuple[str, str]]
"""For each word, how its stage's value begins, and the kind of problem that it is most likely of."""


def read_stage_words(word_files: Iterable[FileCopy], concepts: Container[str]) -> StageMeanings:
    """Ours, and then the rows of a user's word files that have the kind `stage`."""
    meanings = {word: (name, of) for word, name, of in shipped("problems/stages", "word", "counts as", "of")}
    for file in word_files:
        for place, cells in rows(file, "words", "class", "value", "kind"):
            listed, name, of, kind = map(str.lower, cells)
            if kind != "stage":
                continue
            if not name or (of and of not in concepts):
                raise SemclfError(f"{place}: a stage word needs a class, and its value must name a problem.")
            meanings |= dict.fromkeys(items(listed), ("" if name == NO_STAGE else name, of))
    return meanings
