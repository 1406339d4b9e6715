"""The elements, attributes and values that the XML has, and so that rules may use."""

from semclf.notes import FIELDS, MODIFIERS

VERSION = "1"
NUMERIC = ("ago", "age", "duration", "amount")
"""The modifiers whose content is their number, so that a rule can say `ago < 1`."""

_SPAN = ("start", "end")
ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "note": ("version", "id", "date", "lexicon"),
    "meta": ("name", "type"),
    "text": (),
    "section": ("n", "name", *_SPAN, "body"),
    "sentence": ("n", *_SPAN, "text"),
    "problem": ("n", "name", "certainty", "status", "subject", *_SPAN, "text", "sentence", "section", "code"),
    "kind-of": (),
    "cue": ("field", *_SPAN, "text"),
    **{name: ("value" if name in NUMERIC else "number", *_SPAN, "unit") for name in MODIFIERS},
}
CHILDREN: dict[str, tuple[str, ...]] = {
    "note": ("meta", "text", "section", "sentence"),
    "section": ("section", "sentence"),
    "sentence": ("problem",),
    "problem": ("kind-of", *MODIFIERS, "cue"),
}
VALUES: dict[str, tuple[str, ...]] = {
    **{f"problem/@{field}": values for field, values in FIELDS.items()},
    "cue/@field": tuple(FIELDS),
    "degree": ("mild", "moderate", "severe"),
    "change": ("increase", "decrease", "worse", "better", "unchanged", "new", "recurrent", "stopped"),
    "course": ("acute", "subacute", "chronic"),
    "frequency": ("daily", "regular", "occasional"),
}
"""The parts that hold one of a fixed list of values."""
