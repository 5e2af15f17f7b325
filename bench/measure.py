"""Running a program under measurement, and showing the results."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
EDGEMILL = BENCH.parent / "build" / "bin" / "edgemill"

Command = Sequence[str | Path]


@dataclass
class Measured:
    seconds: float
    peak_mib: float
    output: str
    messages: str
    cpu_seconds: float = 0


def measure(command: Command) -> Measured:
    """Runs the command to its end. A failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        measured = Measured(
            seconds, usage.ru_maxrss / 1024, output.read(), messages.read(), usage.ru_utime + usage.ru_stime
        )
    if process.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{measured.messages}")
    return measured


def use_cores(count: int | None) -> None:
    """Confines all that is started from now on."""
    if count is not None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
        os.environ["OMP_NUM_THREADS"] = str(count)


def script(name: str, *arguments: str | Path) -> Measured:
    """Runs another file of this folder in a process of its own, so that its memory counts alone."""
    return measure([sys.executable, BENCH / name, *arguments])


def median_of(repeats: int, trial: Callable[[], Measured]) -> Measured:
    """The trial with the median time, given the highest peak of them all."""
    trials = [trial() for _ in range(repeats)]
    middle = statistics.median_low(one.seconds for one in trials)
    chosen = next(one for one in trials if one.seconds == middle)
    chosen.peak_mib = max(one.peak_mib for one in trials)
    return chosen


def show_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def show_header(*cells: str) -> None:
    print()
    show_row(*cells)
    show_row(*["---"] * len(cells))
