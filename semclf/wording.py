"""A mention in words, as every output that people read has it."""

from semclf.mentions import Finding, Mention, Trait

ATTRIBUTES = {
    "problem": ("certainty", "status", "subject"),
    "medication": (
        *("state", "subject", "dose", "unit", "route"),
        *("frequency", "as_needed", "duration", "action"),
    ),
    "measurement": (
        *("value", "unit", "subject", "written", "comparator"),
        *("result", "flag", "specimen", "date"),
    ),
    "procedure": ("state", "subject", "bodyloc", "region", "date"),
    "patient": ("value",),
}
"""For each kind of mention, the fields that say something of it."""

_CERTAINTIES = {"moderate": "probable", "low": "possible", "no": "no", "hypothetical": "hypothetical"}
_TAKEN_AS_READ = (None, "unk", "patient", "current", "done")


def spelt(value: object) -> str:
    """A number has no needless zero or exponent, and a flag is `true`."""
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return str(value).lower() if isinstance(value, bool) else str(value)


def attributes(mention: Mention | Trait) -> list[tuple[str, str]]:
    """The names and values of those that it has. A problem may have one modifier twice."""
    values = ((name, getattr(mention, name)) for name in ATTRIBUTES[mention.kind])
    own = [(name, spelt(value)) for name, value in values if value is not None and value is not False]
    return own + [(each.name, each.value) for each in getattr(mention, "modifiers", ())]


def describe(mention: Mention | Trait) -> str:
    return " ".join([f"{mention.name}:", *(f"{name}={value}" for name, value in attributes(mention))])


def amount(mention: Mention | Trait) -> str:
    """A dose or a result, such as `5 mg`, `>9.8 %` or `negative`. Empty if there is none."""
    said = dict(attributes(mention)) if not isinstance(mention, Finding) else {}
    if number := said.get("dose") or said.get("value"):
        return f"{said.get('comparator', '')}{number} {said.get('unit', '')}".strip()
    return said.get("result") or said.get("written", "")


def tag(mention: Mention | Trait) -> str:
    """The name, any amount, and whatever sets it apart from what the patient has, takes or has had done."""
    states = [getattr(mention, name, None) for name in ("state", "status", "flag", "subject")]
    certainty = _CERTAINTIES.get(getattr(mention, "certainty", ""))
    head = f"{mention.name} {amount(mention)}".strip()
    return ", ".join(each for each in [head, certainty, *states] if each not in _TAKEN_AS_READ)
