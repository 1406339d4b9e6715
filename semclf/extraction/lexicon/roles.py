"""The words that tell where a line or a sentence ends."""

from functools import cache

from semclf.extraction.tables import shipped


@cache
def words_for(role: str) -> tuple[str, ...]:
    return tuple(word for listed, word in shipped("layout/layout", "role", "word") if listed == role)
