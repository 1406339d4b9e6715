"""Word classes. A note is a string with one letter a phrase, so a rule of grammar is a regular expression."""

import re
from functools import cache

KINDS = {
    # what the lexicon names
    "problem": "P", "place": "B", "measure": "T",
    # modifiers
    "region": "R", "degree": "D", "change": "G", "course": "K", "frequency": "F",
    "high": "H", "low": "L", "abnormal": "X",
    # quantities
    "number": "N", "ordinal": "I", "about": "~", "dose": "Q", "rate": "Z", "per": "E",
    "year": "Y", "month": "M", "tick": "'", "unit": "U", "ago": "A", "lately": "W",
    "age": "J", "decade": "C", "span": "S", "onset": "O",
    # the joints of a sentence
    "comma": ",", "and": "&", "or": "V", "slash": "/", "colon": ":", "dash": "_", "open": "<", "close": ">",
    "contrast": ";", "which": "h", "who": "u", "cause": "c", "with": "f", "shield": "j",
    "question": "?", "ticked": "1", "unticked": "0", "of": "o", "to": "t", "preposition": "i",
    # other words
    "article": "a", "pronoun": "n", "copula": "b", "verb": "v", "report": "r", "carrier": "k", "order": "m",
    "adverb": "y", "participle": "d", "gerund": "x", "some": "s", "cue": "q", "harmless": "z",
    "word": "w", "symbol": "#", "end": "|",
}  # fmt: skip


class Grammar:
    """The shared classes, and the `more` that one kind of mention adds."""

    def __init__(self, more: str = "") -> None:
        self.letters = KINDS | {name: chr(0xC0 + i) for i, name in enumerate(more.split())}
        self.kinds, self.pattern = cache(self._kinds), cache(self._pattern)

    def _kinds(self, names: str) -> str:
        """The letters of the classes that are named."""
        return "".join(self.letters[name] for name in names.split())

    def _pattern(self, rule: str) -> re.Pattern[str]:
        """Compiles a regular expression over the names of classes. Spaces are free; `( )` does not capture.

        Repeats should be bounded, so that no sentence can make the work quadratic.
        """
        letters = re.sub(r"(?<![<\w])[a-z]+", lambda name: re.escape(self.letters[name[0]]), rule)
        return re.compile(re.sub(r"\((?!\?)", "(?:", "".join(letters.split())))


SHARED = Grammar()
kinds, pattern = SHARED.kinds, SHARED.pattern
SEPARATORS = kinds("comma and or slash")
