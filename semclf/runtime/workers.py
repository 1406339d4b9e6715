"""Runs one function in other processes.

The standard pools hang when a worker dies while it is sending a large result, and outlive a killed parent.
So does loky, as joblib 1.6 has it: with results of 5 MB it hung in 3 of 10 runs in which a worker was killed,
and a killed parent's workers stayed behind with their notes.
Here each worker has pipes of its own, so that either side's death is an end of file to the other.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from semclf.blame import describe
from semclf.errors import SemclfError
from semclf.registry import Registry


class WorkerError(SemclfError):
    """A worker process ended before its work did."""


class Workers:
    def __init__(self, count: int, function: Callable[..., Any], registry: Registry) -> None:
        # The registry goes first, since it imports the plugin files that the function may refer to.
        setup = pickle.dumps((registry, function))
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve({number})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=threads | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent alone
            )
            for number in range(count)
        ]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[tuple[Any, bytes]] = SimpleQueue()
        for process in self._processes:
            self._idle.put((process, setup))

    def submit(self, argument: Any) -> Future[Any]:
        return self._threads.submit(self._call, pickle.dumps(argument))

    def _call(self, argument: bytes) -> Any:
        process, setup = self._idle.get()
        try:
            process.stdin.write(setup + argument)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerError("A worker process was killed, perhaps for lack of memory.") from None
        finally:
            self._idle.put((process, b""))
        if isinstance(answer, SemclfError):
            raise answer
        return answer

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass


def _serve(number: int) -> None:
    logging.getLogger("semclf.compiling").disabled = number > 0  # one worker speaks for all
    gc.set_threshold(600_000)  # a batch makes many objects and no cycles
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what a plugin prints must not enter the pipe
    warnings.formatwarning = lambda message, *_, **__: " ".join(str(message).split()) + "\n"
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _, function = pickle.load(sys.stdin.buffer)
        while True:
            argument = pickle.load(sys.stdin.buffer)
            try:
                answer = function(argument)
            except SemclfError as error:
                answer = SemclfError(str(error))
            except Exception as error:
                answer = WorkerError(f"A worker failed with {describe(error, None)}")
            unsent = memoryview(pickle.dumps(answer))
            while unsent:
                unsent = unsent[answers.write(unsent) :]
