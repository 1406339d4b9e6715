"""An MkDocs hook that writes the reference of the command line from the commands' own help."""

from collections.abc import Iterator
from html import escape
from typing import Any

import typer

from semclf.cli import app
from semclf.cli.options import ExtractionOptions, Input, grouped

PLACE = "<!-- the commands -->"


def on_page_markdown(markdown: str, **_: Any) -> str:
    return markdown.replace(PLACE, "\n\n".join(reference())) if PLACE in markdown else markdown


def reference() -> Iterator[str]:
    """The options that most commands share are listed once, at the end."""

    def reading(source: Input) -> None: ...

    def extraction(options: ExtractionOptions) -> None: ...

    shared = {"reading notes": options_of(reading), "extraction": options_of(extraction)}
    for name, command in commands("semclf", typer.main.get_command(app)):
        about, _, examples = command.help.partition("\b\nExamples:\n")
        own = rows(command)
        taken = [title for title, group in shared.items() if set(group) <= set(own)]
        yield f"## {name}\n\n{about}\n\n```sh\n" + "\n".join(map(str.strip, examples.splitlines())) + "\n```"
        yield table([row for row in own if not any(row in shared[title] for title in taken)])
        if taken:
            links = (f"[{title}](#options-for-{title.replace(' ', '-')})" for title in taken)
            yield f"It also takes the options for {' and for '.join(links)}."
    for title, group in shared.items():
        yield f"## Options for {title}\n\n{table(group)}"


def commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for own, each in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {own}", each)


def options_of(function: Any) -> list[str]:
    alone = typer.Typer(add_completion=False, rich_markup_mode=None)
    alone.command()(grouped(function))
    return [row for row in rows(typer.main.get_command(alone)) if row.startswith("| <code>-")]


def rows(command: Any) -> list[str]:
    """The arguments come first, as they do on the command line."""
    found = []
    for each in sorted(command.params, key=lambda each: each.param_type_name != "argument"):
        usage, meaning = each.get_help_record(typer.Context(command))
        usage = usage.split()[0] if each.param_type_name == "argument" else usage
        usage, meaning = (escape(text, quote=False).replace("|", "&#124;") for text in (usage, meaning))
        found.append(f"| <code>{usage}</code> | {meaning} |")
    return found


def table(rows: list[str]) -> str:
    return "\n".join(["| argument or option | meaning |", "|---|---|", *rows]) if rows else ""
