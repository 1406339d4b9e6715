"""The command line: parse, call, print."""

import os
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from semclf.blame import DEBUG, describe
from semclf.cli import rules
from semclf.cli.classify import classify
from semclf.cli.console import warn
from semclf.cli.extract import extract
from semclf.cli.plugins import plugins
from semclf.cli.sample import sample
from semclf.cli.serve import serve
from semclf.cli.studies import compare, evaluate, train
from semclf.cli.terms import terms
from semclf.cli.topics import infection, topics
from semclf.errors import SemclfError


class Commands(TyperGroup):
    """Gives one line to a warning, and to every failure that is not a fault of ours."""

    def invoke(self, ctx: Any) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(" ".join(str(message).split()))
                return super().invoke(ctx)
        except SemclfError as error:
            raise _failure(error, str(error), 2) from None
        except KeyboardInterrupt as error:
            raise _failure(error, "Interrupted.", 130) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _failure(error, f"{place}{error.strerror or type(error).__name__}.", 2) from None


def _failure(error: BaseException, message: str, status: int) -> typer.Exit:
    if os.environ.get(DEBUG) and not error.__cause__:  # `describe` has shown a cause
        traceback.print_exception(error)
    warn(" ".join([message, *getattr(error, "__notes__", ())]))
    return typer.Exit(status)


app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(no_args_is_help=True)(extract)
app.command(no_args_is_help=True)(classify)
app.command(no_args_is_help=True)(sample)
app.command(no_args_is_help=True)(train)
app.command(no_args_is_help=True)(evaluate)
app.command(no_args_is_help=True)(compare)
app.command(no_args_is_help=True)(topics)
app.command(no_args_is_help=True)(infection)
app.command(no_args_is_help=True)(terms)
app.command()(serve)
app.command()(plugins)
app.add_typer(rules.app, name="rules")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"semclf {version('semclf')}")
        raise typer.Exit


@app.callback()
def _semclf(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    debug: Annotated[
        bool,
        typer.Option("--debug", help="With any command, show a failure's traceback. It may quote a note."),
    ] = False,
) -> None:
    """Turns clinical notes into decisions. Try: semclf classify demo:smoking --rules smoking"""


def run(arguments: Sequence[object] | None = None) -> int:
    """Runs a command in this process, and returns its exit status."""
    given = sys.argv[1:] if arguments is None else list(map(str, arguments))
    os.environ[DEBUG] = "1" if "--debug" in given else ""  # it may stand before or after the command
    try:
        app([each for each in given if each != "--debug"], prog_name="semclf")
    except SystemExit as exit:
        return int(exit.code or 0)
    return 0


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = run()
    except Exception as error:
        warn(f"semclf or a plugin failed with {describe(error, None)}. --debug shows the traceback.")
        status = 2
    try:
        sys.stdout.flush()
    except OSError:  # a closed pipe or a full disk, on which Python would report again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or 2
    sys.exit(status)
