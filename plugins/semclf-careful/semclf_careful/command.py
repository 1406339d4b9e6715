"""The command `semclf-careful`, which trains the stage's weights."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import torch
import typer

from semclf.errors import SemclfError
from semclf.files import atomic, spare_inputs
from semclf_careful.base import DEFAULT_BASE, open_base
from semclf_careful.lessons import Lesson, read_lessons
from semclf_careful.network import SHIPPED, VerdictNetwork
from semclf_careful.training import train

LINES = Path(__file__).with_name("lines")
REPEATS, REMINDERS = 6, 300
"""An epoch of `teach` has each correction so many times, and as many shipped passages again plus these."""

WeightsFile = Annotated[Path, typer.Option("--output", "-o", help="The file of weights to write.")]
BaseName = Annotated[str, typer.Option(help="The pretrained model, as a name on the hub or a folder.")]
Epochs = Annotated[int, typer.Option(min=1, help="How many times the lines are read.")]

app = typer.Typer(
    help="Trains the stage `careful`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def teach(
    corrections: Annotated[list[Path], typer.Argument(help="Files of your own marked lines.")],
    output: WeightsFile,
    base: BaseName = DEFAULT_BASE,
    epochs: Epochs = 3,
) -> None:
    """Train the shipped weights further, on your corrections.

    Some of the shipped lines are mixed in, so that it does not forget them.

    Example: semclf-careful teach corrections.txt -o ours.safetensors
    """
    with _writing(output, corrections) as scratch:
        own = REPEATS * [lesson for path in corrections for lesson in read_lessons(path)]
        network, shipped = VerdictNetwork.load(open_base(base), SHIPPED), _shipped_lessons()
        reminders = random.Random(0).sample(shipped, min(len(shipped), len(own) + REMINDERS))
        scratch.write_bytes(_trained(network, own + reminders, epochs, rate=5e-4))


@app.command()
def rebuild(output: WeightsFile, base: BaseName = DEFAULT_BASE, epochs: Epochs = 3) -> None:
    """Train new weights from the base model and the shipped lines.

    Example: semclf-careful rebuild -o weights.safetensors
    """
    with _writing(output, []) as scratch:
        torch.manual_seed(0)
        scratch.write_bytes(_trained(VerdictNetwork(open_base(base)), _shipped_lessons(), epochs, rate=2e-3))


@contextmanager
def _writing(output: Path, inputs: list[Path]) -> Iterator[Path]:
    """An output that cannot be written is refused before the training, and a fault is one line."""
    try:
        spare_inputs(output, inputs)
        with atomic(output) as scratch:
            scratch.touch()
            yield scratch
    except (SemclfError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None


def _shipped_lessons() -> list[Lesson]:
    return [lesson for path in sorted(LINES.glob("*.txt")) for lesson in read_lessons(path)]


def _trained(network: VerdictNetwork, lessons: list[Lesson], epochs: int, rate: float) -> bytes:
    typer.echo(f"Training on {len(lessons):,} passages.", err=True)
    for epoch, loss in enumerate(train(network, lessons, epochs, rate), 1):
        typer.echo(f"Epoch {epoch} of {epochs}: loss {loss:.3f}", err=True)
    return network.to_bytes()
