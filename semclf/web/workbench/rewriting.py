"""Adds to a rule file as text, so that its author's comments and layout stay as they are."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from semclf.errors import SemclfError
from semclf.notes import Concept, Note

WIDTH = 90
"""A longer text is folded over several lines."""
_FOLD = re.compile(rf"(?=.{{{WIDTH}}})(.{{0,{WIDTH}}}[^\s\\]) (?=\S)")
"""In quotes, YAML reads a line end between two words as the space that it replaced."""


def with_example(text: str, notes: Sequence[Note], label: str) -> str:
    """The text of a sound rule file, with one more example. Several notes are one patient's."""
    fields = [_note_fields(note) for note in notes]
    listed = ",\n".join(f"{{{each}}}" for each in fields)
    body = fields[0] if len(notes) == 1 else f"notes: [\n{listed}]"
    return _with_entry(text, "examples", f"{{{body}, label: {_scalar(label)}}}")


def with_term(text: str, concept: Concept, phrase: str) -> str:
    """The text of a sound rule file, with one more way to write a concept."""
    kind = "" if concept.kind == "problem" else f", kind: {concept.kind}"
    return _with_entry(
        text, "terms", f"{{name: {_scalar(concept.name)}{kind}, synonyms: [{_scalar(phrase)}]}}"
    )


def _note_fields(note: Note) -> str:
    columns = ", ".join(f"{_scalar(name)}: {_scalar(value)}" for name, value in note.metadata.items())
    dated = [f"date: {note.date}"] * bool(note.date) + [f"columns: {{{columns}}}"] * bool(columns)
    return ", ".join([f"text: {_scalar(note.text.strip())}", *dated])


def _with_entry(text: str, name: str, entry: str) -> str:
    text = text if text.endswith("\n") else text + "\n"
    # XQuery files keep their YAML in a comment.
    header = re.search(r"(?ms)^\s*\(:~(.*?)^[ \t]*:\)", text)
    start, end = header.span(1) if header else (0, len(text))
    return text[:start] + _inserted(text[start:end], name, entry) + text[end:]


def _inserted(text: str, name: str, entry: str) -> str:
    root: Any = yaml.compose(text, yaml.BaseLoader)
    key, listed = next(((key, value) for key, value in root.value if key.value == name), (None, None))
    indent = " " * root.start_mark.column
    entry = re.sub(r"\n *", f"\n{indent}      ", entry)
    if isinstance(listed, yaml.SequenceNode) and listed.flow_style:
        at = listed.value[-1].end_mark.index if listed.value else listed.start_mark.index + 1
        addition = f", {entry}" if listed.value else entry
    elif isinstance(listed, yaml.SequenceNode):
        at, addition = _line_after(text, listed), f"{' ' * listed.start_mark.column}- {entry}\n"
    elif root.flow_style or (listed and listed.value):
        raise SemclfError(f"Nothing can be added to this file. Write `{name}` as a list, one entry a line.")
    elif key:
        at, addition = _line_after(text, key), f"{indent}  - {entry}\n"
    else:
        at, addition = _line_after(text, root), f"\n{indent}{name}:\n{indent}  - {entry}\n"
    return text[:at] + addition + text[at:]


def _line_after(text: str, node: yaml.Node) -> int:
    """A block's own end lies past any comments that follow it, so its last value is found."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.index("\n", node.end_mark.index - 1) + 1


def _scalar(value: str) -> str:
    """With nothing that opens or closes an XQuery comment."""
    if len(value) <= WIDTH and re.fullmatch(r"\w([\w .-]*[\w.])?", value):
        return value
    quoted = yaml.dump(value, default_style='"', allow_unicode=True, width=float("inf")).strip()
    quoted = re.sub(r"(?<=\():|:(?=\))", r"\\x3A", quoted)
    return _FOLD.sub(r"\1\n", quoted)
