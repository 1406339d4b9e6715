"""What a rule file may hold. The reader and the JSON Schema both follow these declarations."""

import json
from typing import Annotated, Any, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields

from semclf.query.diagnostics import Located

VERSION = "1"


class RuleEntry(Struct, frozen=True):
    id: Annotated[Located, "The name that a decision gives for this rule."]
    label: Annotated[Located, "One of `labels`."]
    when: Annotated[Located, "An XPath 3.1 expression. What it selects is the evidence."]


class DatedNote(Struct, frozen=True):
    text: Annotated[Located, "One of the patient's notes."]
    date: Annotated[Located, "Its date, as YYYY-MM-DD."]
    columns: Annotated[dict[Located, Located], "Its other columns, each with its value."] = {}


class RuleExample(Struct, frozen=True):
    label: Annotated[Located, "The label that it must get."]
    text: Annotated[Located | None, "A note."] = None
    notes: Annotated[list[DatedNote], "In place of `text`: one patient's notes, decided together."] = []
    rule: Annotated[Located | None, "The id of the rule that must decide."] = None
    date: Annotated[Located | None, "The note's date, as YYYY-MM-DD."] = None
    columns: Annotated[dict[Located, Located], "The note's other columns, each with its value."] = {}

    @property
    def start(self) -> Located:
        """The text by which a message places it."""
        return self.text or self.notes[0].text


class TermEntry(Struct, frozen=True):
    name: Annotated[Located, "The concept's normal name. An existing concept gains the synonyms."]
    synonyms: Annotated[list[Located], "Other ways to write it: a list, or joined by |."] = []
    parents: Annotated[list[Located], "The concepts that it is a kind of."] = []
    code: Annotated[Located | None, "Its code, such as one from ICD-10-CM."] = None
    kind: Annotated[Located | None, "problem (the default), medication, measurement or procedure."] = None
    unit: Annotated[Located | None, "A new measurement's one standard unit."] = None


class Spec(Struct, frozen=True, rename="kebab"):
    version: Annotated[Located | None, "The version of the file format: 1."] = None
    about: Annotated[Located | None, "What the file is for, and its criteria."] = None
    include: Annotated[list[Located], "Files, or library tasks, whose definitions this one shares."] = []
    labels: Annotated[list[Located], "Every label, in order of precedence."] = []
    default: Annotated[Located | None, "The label of a note for which no rule selects anything."] = None
    level: Annotated[Located | None, "What gets a label: sentence, document (the default) or patient."] = None
    hotspot: Annotated[Located | None, "A regular expression: the filter for `words` features."] = None
    concepts: Annotated[list[Located], "What a bare //problem, //medication and so on stand for."] = []
    terms: Annotated[list[TermEntry], "Concepts to add to the lexicon, for this file alone."] = []
    optional_columns: Annotated[list[Located], "Columns that rules read, but that an input may lack."] = []
    time_limit: Annotated[Located | None, "The seconds that the rules may take on one note: 10."] = None
    let: Annotated[dict[Located, Located], "Expressions that rules can use as $name."] = {}
    rules: Annotated[list[RuleEntry], "Tried in order. The first that selects anything decides."] = []
    examples: Annotated[list[RuleExample], "Notes with their labels, run by `semclf rules test`."] = []


def keys(struct: type[Struct]) -> dict[str, tuple[Any, str, bool]]:
    """Each key's type, its description, and whether it is required."""
    declared = {name: get_args(hint) for name, hint in struct.__annotations__.items()}
    return {f.encode_name: (declared[f.name][0], declared[f.name][1], f.required) for f in fields(struct)}


def json_schema() -> str:
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "semclf rule file"}
    return json.dumps(header | _schema(Spec), indent=2)


def _schema(kind: Any) -> dict[str, Any]:
    if get_origin(kind) is dict:
        return {"type": "object", "additionalProperties": _schema(Located)}
    if get_origin(kind) is list:
        item = _schema(*get_args(kind))
        return {"anyOf": [{"type": "array", "items": item}, item]}
    if isinstance(kind, type) and issubclass(kind, Struct):
        return {
            "type": "object",
            "properties": {
                key: {"description": about, **_schema(inner)} for key, (inner, about, _) in keys(kind).items()
            },
            "required": [key for key, (_, _, required) in keys(kind).items() if required],
            "additionalProperties": False,
        }
    # An editor takes a bare `no` or `1` for a boolean or a number; to semclf every value is text.
    return {"type": ["string", "number", "boolean"]}
