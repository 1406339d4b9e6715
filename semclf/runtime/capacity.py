"""How many workers this process may afford, in a container or a scheduler's job as on a bare machine."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import joblib
import psutil

PROCESS_BYTES = 400_000_000
"""A worker holds about 250 MB. The rest is room for long notes and larger lexicons."""
MEMBERSHIP, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def affordable_workers() -> int:
    """joblib counts the cores that affinity and a container's quota allow. One share of memory is our own."""
    memory = min([psutil.virtual_memory().available, *_memory_limits()])
    return max(1, min(joblib.cpu_count(), memory // PROCESS_BYTES - 1))


def _memory_limits() -> Iterator[int]:
    """Those of our control groups and the groups above them, which psutil does not see."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controller, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        name = "memory.limit_in_bytes" if controller else "memory.max"  # versions 1 and 2
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such limit, or "max"
                yield int((CGROUPS / controller / folder / name).read_text())
