"""The elements, attributes and values that the XML has, and so that rules may use."""

from typing import Literal, get_args, get_origin, get_type_hints

from msgspec import Struct

from semclf.notes import MENTION_FIELDS, MODIFIERS, Finding, Measurement, Medication, Patient, Procedure

VERSION = "1"
NUMERIC = ("ago", "age", "duration", "onset", "amount")
"""The modifiers whose content is their number, so that a rule can say `ago < 1`."""

_STRUCTS: dict[str, type[Struct]] = {
    "problem": Finding,
    "medication": Medication,
    "measurement": Measurement,
    "procedure": Procedure,
    "patient": Patient,
}
MENTIONS = dict(zip(_STRUCTS, MENTION_FIELDS, strict=False))
"""The element of each kind of mention, with the field of a Note that holds them."""

_NO_ATTRIBUTE = ("kind", "problem", "ancestors", "codes", "modifiers", "cues")
_HINTS = {
    (tag, field.replace("_", "-")): hint
    for tag, struct in _STRUCTS.items()
    for field, hint in get_type_hints(struct).items()
    if field not in _NO_ATTRIBUTE
}


def _own(tag: str) -> tuple[str, ...]:
    return tuple(name for owner, name in _HINTS if owner == tag)


def _choices(hint: object) -> tuple[str, ...]:
    """The values of a field that has a fixed list of them."""
    if hint is bool:
        return "true", "false"
    if get_origin(hint) is Literal:
        return get_args(hint)
    return tuple(value for member in get_args(hint) for value in _choices(member))


_SPAN = ("start", "end")
ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "record": ("id",),
    "note": ("version", "id", "date", "time", "date-order", "lexicon"),
    "meta": ("name", "type"),
    "text": (),
    "patient": _own("patient"),
    "section": ("n", "name", *_SPAN, "body"),
    "sentence": ("n", *_SPAN, "text"),
    **{tag: tuple(dict.fromkeys(("n", "name", *_own(tag)))) for tag in MENTIONS},
    "kind-of": (),
    "coding": ("vocabulary",),
    "cue": ("field", *_SPAN, "text"),
    **{name: ("value" if name in NUMERIC else "number", *_SPAN, "unit") for name in MODIFIERS},
}
CHILDREN: dict[str, tuple[str, ...]] = {
    "record": ("note",),
    "note": ("meta", "text", "patient", "section", "sentence"),
    "patient": ("cue",),
    "section": ("section", "sentence"),
    "sentence": tuple(MENTIONS),
    **dict.fromkeys(MENTIONS, ("kind-of", "coding", "cue")),
    "problem": ("kind-of", "coding", *MODIFIERS, "cue"),
}
VALUES: dict[str, tuple[str, ...]] = {
    **{f"{tag}/@{name}": values for (tag, name), hint in _HINTS.items() if (values := _choices(hint))},
    "cue/@field": tuple(dict.fromkeys(name.replace("-", "_") for _, name in _HINTS)),
    "degree": ("mild", "moderate", "severe"),
    "change": ("increase", "decrease", "worse", "better", "unchanged", "new", "recurrent", "stopped"),
    "course": ("acute", "subacute", "chronic"),
    "frequency": ("daily", "regular", "occasional"),
}
"""The parts that hold one of a fixed list of values."""
NUMBERS = frozenset(
    {
        *NUMERIC,
        *(f"{tag}/@{name}" for (tag, name), hint in _HINTS.items() if hint in (int, float | None)),
        *(f"{tag}/@{name}" for tag in ATTRIBUTES for name in ("n", *_SPAN, "body", "number")),
    }
)
"""The parts that hold a number."""
ALWAYS = frozenset(
    f"{tag}/@{name}" for (tag, name), hint in _HINTS.items() if hint is bool or get_origin(hint) is Literal
)
"""Those of `VALUES` that their element never lacks."""
