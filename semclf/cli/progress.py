"""Shows on standard error how far a long job has come."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, TypeVar

Counted = TypeVar("Counted")
DELAY, LOG_EVERY = 1, 10
"""Seconds. A short run shows nothing, and does not wait for Rich to be imported."""


class Meter(ExitStack):
    """A terminal gets a bar that vanishes at the end, and a log an occasional line."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        super().__init__()
        self._unit, self._total, self._live = unit, total, sys.stderr.isatty()
        self._start = time.monotonic()
        self._due: float = DELAY if self._live else LOG_EVERY
        self._bar: Any = None

    def show(self, done: int) -> None:
        if (elapsed := time.monotonic() - self._start) < self._due:
            return
        line = f"{done:,} {self._unit} in {elapsed:.0f} s, {done / elapsed:,.1f} a second"
        self._due = elapsed + (0.1 if self._live else LOG_EVERY)
        if not self._live:
            print(line, file=sys.stderr)
            return
        if not self._bar:
            from rich.console import Console
            from rich.progress import BarColumn, Progress

            console = Console(stderr=True, soft_wrap=True)
            bar = Progress(
                BarColumn(), "{task.description}", console=console, transient=True, redirect_stdout=False
            )
            bar.add_task(line, total=self._total)
            self._bar = self.enter_context(bar)
        self._bar.update(self._bar.task_ids[0], completed=done, description=line)


def counted(items: Iterable[Counted], unit: str, total: int | None = None) -> Iterator[Counted]:
    with Meter(unit, total) as meter:
        for done, item in enumerate(items, 1):
            meter.show(done)
            yield item
