"""The names that fit at a place in a rule file: concepts, attributes, their values, and functions."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from semclf import markup
from semclf.query.known_names import KnownNames
from semclf.query.xpath.functions import READS
from semclf.query.xpath.literals import LISTED

MOST = 40
STANDARD = (
    "count exists empty not min max sum avg contains starts-with matches distinct-values lower-case number"
)
"""Those of XPath's own functions that rules often use."""
PLACES = "n", "start", "end"
"""Attributes that rules seldom test, and so come last."""
_STRING = r"""(?:['"][^'"]*['"]\s*,\s*)*['"](?P<typed>[^'"]*)$"""
_ARGUMENT = re.compile(rf"(?P<name>is-a|at|in-section)\(\s*{_STRING}")
_COMPARED = re.compile(rf"(?P<name>@?[\w-]+)\s*(?:!?=|eq|ne)\s*\(?\s*{_STRING}")
_LISTING = re.compile(
    r"""\b(?:concepts|parents):(?:\s*\[[^\]]*?|(?:\s*-[^\n]*?)+)(?<=[\[,-])\s*['"]?(?P<typed>[\w -]*)$"""
)
_NAME = re.compile(r"(?P<sign>[@$/]?)(?P<typed>[\w-]*)$")
_EXPRESSION = re.compile(r"(?:when:|\A(?:.*\n)*let:)[^\n]*(?:\n +(?!-? ?\{?(?:id|label|text):)[^\n]*)*\Z")
_ELEMENT = re.compile(rf"(?<=/)({'|'.join(markup.ATTRIBUTES)})\b")
Named = Iterable[tuple[str, str]]


class Candidate(Struct, frozen=True):
    text: str
    about: str


class Completions(Struct, frozen=True):
    typed: str
    """The start of a name, which a candidate replaces."""
    options: list[Candidate]


def complete(text: str, offset: int, names: KnownNames) -> Completions:
    before = text[max(0, offset - 1000) : offset]
    typed, named = _candidates(before, text, names)
    wanted = typed.lower()
    fitting = {name: about for name, about in named if f" {wanted}" in f" {name.lower()}"}
    ranked = sorted(
        fitting, key=lambda name: (not name.lower().startswith(wanted), name in PLACES, len(name))
    )
    whole = wanted in fitting  # so that Enter after a finished name starts a line
    return Completions(typed, [] if whole else [Candidate(name, fitting[name]) for name in ranked[:MOST]])


def _candidates(before: str, text: str, names: KnownNames) -> tuple[str, Named]:
    line = before.rpartition("\n")[2]
    if listing := _LISTING.search(before):
        return listing["typed"], _concepts(names, markup.MENTIONS) if listing["typed"] else ()
    if not _EXPRESSION.search(before) or line.lstrip().startswith("#"):
        return "", ()
    element = (_ELEMENT.findall(line) or [""])[-1]
    tags = [element] if element in markup.MENTIONS else list(markup.MENTIONS)
    if quoted := _ARGUMENT.search(line) or _COMPARED.search(line):
        name = {"at": "bodyloc", "in-section": "@section"}.get(quoted["name"], quoted["name"])
        is_concept = name == "is-a" or (name == "@name" and element in ("", *markup.MENTIONS))
        candidates = _concepts(names, tags) if is_concept else _values(name, [element, *tags], names)
        return quoted["typed"], candidates
    word = _NAME.search(line)
    if not word or line.count("'") % 2:
        return "", ()
    return word["typed"], _names(word["sign"], word["typed"], element, text)


def _concepts(names: KnownNames, tags: Iterable[str]) -> Named:
    return ((name, tag) for tag in tags for name in names[tag].concepts)


def _values(name: str, elements: list[str], names: KnownNames) -> Iterator[tuple[str, str]]:
    for part in dict.fromkeys(f"{element}/{name}" if name[0] == "@" else name for element in elements):
        tag, listed = LISTED.get(part, ("", ""))
        values = getattr(names[tag], listed) if tag else markup.VALUES.get(part, ())
        yield from ((value, name.lstrip("@")) for value in values)


def _names(sign: str, typed: str, element: str, text: str) -> Named:
    if sign == "@":
        owners = [element] if element else markup.MENTIONS
        return ((name, "attribute") for owner in owners for name in markup.ATTRIBUTES[owner])
    if sign == "$":
        definitions = re.search(r"(?m)^let:.*\n((?:[ #].*\n|\n)*)", text)
        return (
            (name, "variable")
            for name in re.findall(r"(?m)^ +([\w-]+):", definitions[1] if definitions else "")
        )
    if sign == "/":
        return ((name, "element") for name in markup.ATTRIBUTES)
    functions = [(f"{name}(", "function") for name in (*READS, *STANDARD.split())]
    return (
        [*functions, *((name, "element") for name in markup.CHILDREN.get(element, ()))] if typed[1:] else ()
    )
