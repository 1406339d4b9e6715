"""`semclf rules`: the commands for writing rule files."""

from typer import Typer

from semclf.cli.rules.corpus_commands import coverage, query, suggest
from semclf.cli.rules.file_commands import check, list_, new, schema, test

app = Typer(no_args_is_help=True, help="Write, check, test and measure rule files.")
app.command("list")(list_)
app.command(no_args_is_help=True)(new)
app.command()(schema)
app.command(no_args_is_help=True)(check)
app.command(no_args_is_help=True)(test)
app.command(no_args_is_help=True)(coverage)
app.command(no_args_is_help=True)(query)
app.command(no_args_is_help=True)(suggest)
