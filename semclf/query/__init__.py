"""Rule files."""

ENGINES: dict[str, str] = {}
