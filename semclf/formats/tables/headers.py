"""Says which columns a table has, without showing the first row of one that has no header."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from semclf.columns import PATIENT, letters
from semclf.errors import SemclfError, did_you_mean

SEPARATORS = ",;\t|^~\x01"
"""Of cells. Warehouses use the last three because notes seldom hold them."""

_NOUNS = (
    "id|identifier|key|index|number|num|code|name|type|category|class|label|status|split|source|title|mrn"
    "|date|time|year|dob|age|sex|gender|patient|subject|person|visit|encounter|record|document|author"
    "|text|txt|note|narrative|narr|comment|description|report|body|content|summary|message|value|sentence"
    "|transcription|complaint?|reason|symptom|history|hpi|assessment|plan|finding|impression|diagnosis|result"
    "|line"
)
_ADJECTIVES = (
    "chief|presenting|triage|nurse|nursing|clinical|medical|free|full|raw|doc|row|case|chart|event|study"
    "|service|treatment|admission|discharge|hadm|stay|icd|order|proc|pat|csn|contact|for|of"
)
_USUAL = rf"(({_NOUNS}|{_ADJECTIVES})s?){{0,3}}({_NOUNS})s?(no|\d)?"
_MOST, _LONGEST = 200, 64


def is_usual(name: str) -> bool:
    """Whether it is made only of the words that columns are named with, and so tells nothing of anyone."""
    return bool(re.fullmatch(_USUAL, letters(name)) or PATIENT.fullmatch(letters(name)))


def _is_surely_header(cells: Sequence[str], text: int | None) -> bool:
    """One cell may say `text` by chance, but not beside the name of an id, a date or a label."""
    keys = (cell for cell in cells if letters(cell).endswith(("id", "mrn", "date", "label")))
    return text is not None and any(map(is_usual, keys))


class MissingColumnError(SemclfError):
    """Unusable input in a table, whose rows all have the same columns; one bad record elsewhere.

    `text` is where the header names the text column, if it does.
    """

    def __init__(self, name: str, option: str, header: Sequence[str], text: int | None = None) -> None:
        self.header = named = [column for column in header if column]
        shown = [column for column in named[:_MOST] if len(column) <= _LONGEST]
        if not _is_surely_header(header, text):
            close = get_close_matches(letters(name), map(letters, shown), cutoff=0.8)
            shown = [column for column in shown if is_usual(column) or letters(column) in close]
        hidden = f"{len(named) - len(shown):,} not shown, in case the row is a patient's data"
        if shown:
            listed = ", ".join(shown) + f", and {hidden}" * (len(shown) < len(named))
            found = f"The columns are: {listed}.{did_you_mean(name, shown)}"
        else:
            found = "The first row must name the columns" + f" (it has {hidden})" * bool(named) + "."
        keyword = option.lstrip("-").replace("-", "_")
        super().__init__(
            f"there is no column '{name}'. {found}"
            + (option and f" Choose one with {option} ({keyword} in Python).")
        )
