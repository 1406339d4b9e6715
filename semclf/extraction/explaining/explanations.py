"""An explanation as plain data, and as text. Offsets count characters of the note."""

from collections.abc import Iterator

from msgspec import Struct


class MatchedPhrase(Struct, frozen=True):
    """A phrase that a data file lists, or whose ending it does."""

    text: str
    start: int
    end: int
    word_class: str
    meaning: str
    """Its normal name or value, and its tags."""
    source: str
    """The file and line that list it."""


class CueReach(Struct, frozen=True):
    """What one cue did."""

    text: str
    start: int
    end: int
    sets: dict[str, str]
    scope: str
    name: str
    """That of its construction, if it is the anchor of one."""
    reached: tuple[str, ...]
    """The words of the mentions that it reached."""
    remarks: tuple[str, ...]
    """What it passed by, what ended it, and where another cue won."""
    source: str


class Reason(Struct, frozen=True):
    """The value of one field of a mention, and the words that set it. A default has none."""

    field: str
    value: str
    cue: str = ""
    source: str = ""


class ExplainedMention(Struct, frozen=True):
    kind: str
    """problem, medication, measurement, procedure or patient."""
    name: str
    text: str
    start: int
    end: int
    reasons: tuple[Reason, ...]
    source: str


class ExplainedSentence(Struct, frozen=True):
    text: str
    start: int
    end: int
    section: str | None
    phrases: tuple[MatchedPhrase, ...]
    cues: tuple[CueReach, ...]
    mentions: tuple[ExplainedMention, ...]


class Explanation(Struct, frozen=True):
    """Why a note was read as it was. `str` gives it as text, and `msgspec.to_builtins` as JSON's types."""

    id: str
    sentences: tuple[ExplainedSentence, ...]

    def paragraphs(self) -> list[str]:
        """One for each sentence."""
        return ["\n".join(_lines(n, sentence)) for n, sentence in enumerate(self.sentences, 1)]

    def __str__(self) -> str:
        return "\n\n".join([f"Note {self.id}", *self.paragraphs()])

    def __repr__(self) -> str:
        return str(self)


def _lines(number: int, sentence: ExplainedSentence) -> Iterator[str]:
    section = f" ({sentence.section})" if sentence.section else ""
    yield f"Sentence {number}{section}: {' '.join(sentence.text.split())}"
    for phrase in sentence.phrases:
        meaning = f": {phrase.meaning}" if phrase.meaning else ""
        yield f"  matched {_quoted(phrase.text)} as {phrase.word_class}{meaning}{_cited(phrase.source)}"
    for cue in sentence.cues:
        sets = " and ".join(f"{field} {value}" for field, value in cue.sets.items())
        how = f"the construction '{cue.name}'" if cue.name else f"the scope {cue.scope}"
        yield f"  cue {_quoted(cue.text)} sets {sets}, with {how}{_cited(cue.source)}"
        yield f"    reached {', '.join(map(_quoted, cue.reached)) or 'nothing'}"
        yield from (f"    {remark}" for remark in cue.remarks)
    for mention in sentence.mentions:
        yield f"  {mention.kind} {_quoted(mention.text)} is {mention.name}{_cited(mention.source)}"
        for reason in mention.reasons:
            why = f"from {_quoted(reason.cue)}{_cited(reason.source)}" if reason.cue else "by default"
            yield f"    {reason.field} {reason.value}, {why}"


def _quoted(text: str) -> str:
    return f'"{" ".join(text.split())}"'


def _cited(source: str) -> str:
    return f"  [{source}]" if source else ""
