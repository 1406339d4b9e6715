"""Rule files: reading and checking them, running them on notes, and judging how they do."""

ENGINES: dict[str, str] = {"yaml": "semclf.query.xpath.engine:load", "yml": "semclf.query.xpath.engine:load"}
