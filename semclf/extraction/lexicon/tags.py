"""Tags: what the grammar knows of a word or cue beside its class and its scope."""

from functools import cache

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.tables import shipped


@cache
def known_tags() -> frozenset[str]:
    return frozenset(tag for (tag,) in shipped("scan/tags", "tag"))


def parse_tags(cell: str, place: str) -> frozenset[str]:
    tags = frozenset(cell.lower().replace("|", " ").split())
    for tag in tags - known_tags():
        raise SemclfError(f"{place}: '{tag}' is no tag.{did_you_mean(tag, known_tags())}")
    return tags
