"""Word classes. A note is read as a string with one letter a phrase, so a grammar rule is a regular expression."""

import re
from functools import cache

KINDS = {
    # what the lexicon names
    "problem": "P", "place": "B", "measure": "T",
    # modifiers
    "region": "R", "degree": "D", "change": "G", "course": "K", "frequency": "F",
    "high": "H", "low": "L", "abnormal": "X",
    # quantities
    "number": "N", "year": "Y", "month": "M", "unit": "U", "dose": "Q", "rate": "Z", "per": "E", "ago": "A",
    "age": "J", "about": "~", "span": "S", "onset": "O", "lately": "W", "decade": "C", "ordinal": "I", "tick": "'",
    # the joints of a sentence
    "comma": ",", "and": "&", "or": "V", "slash": "/", "colon": ":", "dash": "_", "open": "<", "close": ">",
    "contrast": ";", "which": "h", "who": "u", "cause": "c", "with": "f", "shield": "j", "of": "o", "to": "t", "preposition": "i",
    # other words
    "article": "a", "pronoun": "n", "copula": "b", "verb": "v", "report": "r", "carrier": "k", "adverb": "y",
    "participle": "d", "order": "m", "some": "s", "cue": "q", "aspect": "x", "harmless": "z",
    "word": "w", "symbol": "#",
}  # fmt: skip


@cache
def kinds(names: str) -> str:
    """The letters of the classes that are named."""
    return "".join(KINDS[name] for name in names.split())


@cache
def pattern(rule: str) -> re.Pattern[str]:
    """Compiles a regular expression that is written with the names of classes, and spaces at will."""
    letters = re.sub(r"(?<![<\w])[a-z]+", lambda name: re.escape(KINDS[name[0]]), rule)
    return re.compile("".join(letters.split()))


SEPARATORS = kinds("comma and or slash")
