"""Groups of words, such as the names of tests. A group is a tag, whatever the class of its words."""

from collections import defaultdict
from collections.abc import Iterable

from semclf.extraction.lexicon.tags import parse_tags
from semclf.extraction.lexicon.variants import plural
from semclf.extraction.tables import DATA, items, rows, shipped
from semclf.files import FileCopy


def read_groups(added: Iterable[FileCopy], compounds: Iterable[str]) -> dict[str, set[str]]:
    """The tags that each phrase has from rows without a class. They add to what else is known of it.

    Each of the `compounds` is in the groups of its last noun: a "stress test" is a test.
    """
    nouns = {tag for tag, has_plural in shipped("scan/tags", "tag", "plural") if has_plural}
    groups: dict[str, set[str]] = defaultdict(set)
    for file in *map(FileCopy.read, sorted((DATA / "scan/groups").glob("*.tsv"))), *added:
        for place, (listed, word_class, cell) in rows(file, "words", "class", "tags"):
            tags = () if word_class else parse_tags(cell, place)
            for phrase in (items(listed.lower()) or [listed]) if tags else ():
                groups[phrase].update(tags)
                if phrase[-1].isalpha() and len(phrase) > 2 and (of_nouns := nouns.intersection(tags)):
                    groups[plural(phrase)] |= of_nouns
    for compound in compounds:
        if inherited := nouns.intersection(groups.get(compound.rpartition(" ")[2], ())):
            groups[compound] |= inherited
    return groups
