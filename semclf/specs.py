"""A plugin's name with its arguments, such as `lda:50:alpha=0.1`."""

import json
from typing import Any, NamedTuple

from semclf.errors import SemclfError


class PluginSpec(NamedTuple):
    text: str
    name: str
    arguments: list[Any]
    options: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> "PluginSpec":
        name, *rest = [part.strip() for part in text.split(":")]
        options = dict(parse_option(part) for part in rest if "=" in part)
        return cls(text.strip(), name, [_value(part) for part in rest if "=" not in part], options)


def parse_option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise SemclfError(f"The option '{text}' needs a value, as in rounds=100.")
    return key.strip(), _value(value.strip())


def _value(text: str) -> Any:
    """JSON, Python's spelling of its three constants, or else a string."""
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except ValueError:
        return text
