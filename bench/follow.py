"""Follows payments through windows of 500 inserts and 500 deletes, with bfs, sssp and wcc standing.

A window's time runs from appending its rows to the report that its version is durable. The next window is
appended at once, so it also waits for any merging. `From scratch` is a load with no standing traversal, plus
the three algorithms' open and compute times.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from load import load_afresh, payments
from measure import EDGEMILL, Command, measure, median_of, script, show_header, show_row

from algorithms import timing

HALF_WINDOW = 500
ADDED_TO_JOB = """\
  - {{label: transfer, source: inserts,
     from: &src {{label: account, id: src}}, to: &dst {{label: account, id: dst}},
     properties: {{amount: float64, at: timestamp}}}}
  - {{label: transfer, source: deletes, from: *src, to: *dst, mode: delete}}
traversals:
  - {{name: hops, algorithm: bfs, from: {hub}}}
  - {{name: cost, algorithm: sssp, from: {hub}, weight: amount}}
  - {{name: parts, algorithm: wcc}}
"""


def follow(folder: Path, graph: Path, windows: int) -> list[float]:
    lines = {
        name: (folder / f"all_{name}.csv").read_text().splitlines(True) for name in ("inserts", "deletes")
    }
    for name, rows in lines.items():
        (folder / f"{name}.csv").write_text(rows[0])
    shutil.rmtree(graph, ignore_errors=True)
    command: Command = [EDGEMILL, "load", folder / "follow.yaml", "--into", graph, "--follow"]
    times = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as loader:

        def rows_of_versions() -> Iterator[int]:
            for line in loader.stderr or []:
                if line.startswith("version "):
                    yield int(line.split(": ")[1].split()[0].replace(",", ""))
                elif not line.startswith("note: "):
                    sys.exit(line)

        versions = rows_of_versions()
        next(versions)
        for first in range(1, windows * HALF_WINDOW, HALF_WINDOW):
            texts = {name: "".join(rows[first : first + HALF_WINDOW]) for name, rows in lines.items()}
            start = time.perf_counter()
            for name, text in texts.items():
                with (folder / f"{name}.csv").open("a") as file:
                    file.write(text)
            # The two appends may land in two versions.
            waiting = 2 * HALF_WINDOW
            while waiting > 0:
                waiting -= next(versions)
            times.append(time.perf_counter() - start)
        loader.terminate()
        loader.communicate()
    return times


def measure_scale(scale: int, windows: int) -> None:
    folder = payments(scale)
    graph = folder / "follow.graph"
    hub = (folder / "hub.txt").read_text()
    script("changes.py", "windows", folder, str(windows * HALF_WINDOW))
    job = (
        (folder / "job.yaml")
        .read_text()
        .replace("sources:\n", "sources:\n  inserts: inserts.csv\n  deletes: deletes.csv\n")
    )
    (folder / "follow.yaml").write_text(job + ADDED_TO_JOB.format(hub=hub))
    os.sync()
    standing = {
        "hops": ["bfs", "--from", hub],
        "cost": ["sssp", "--from", hub, "--weight", "amount"],
        "parts": ["wcc"],
    }

    def run(name: str, *options: str, on: Path = graph) -> Command:
        return [EDGEMILL, "run", standing[name][0], on, *standing[name][1:], *options]

    def timed(name: str, on: Path = graph) -> Command:
        return run(name, "--timing", "-o", "/dev/null", on=on)

    scratch = median_of(3, partial(load_afresh, folder / "job.yaml", graph)).seconds
    for name in standing:
        parts = timing(timed(name), 3)
        scratch += parts["open"] + parts["compute"]
    times = follow(folder, graph, windows)
    for name in standing:
        if measure([EDGEMILL, "result", graph, name]).output != measure(run(name)).output:
            sys.exit(f"the standing answer {name} differs from a run from scratch")
    copy = shutil.copytree(graph, folder / "compacted.graph")
    measure([EDGEMILL, "compact", copy, "--keep", "1"])
    os.sync()
    searches = timing(timed("hops"), 21, lambda: timing(timed("hops", copy), 1)["compute"])
    layered, compacted = searches["compute"], searches["peer"]
    shutil.rmtree(copy)
    median = statistics.median(times)
    show_row(
        str(scale),
        f"{scratch:.2f} s",
        f"{median * 1000:.1f} ms",
        f"1/{scratch / median:.0f}",
        f"{statistics.quantiles(times, n=100)[98] * 1000:.0f} ms",
        f"{layered * 1000:.1f} ms",
        f"{compacted * 1000:.1f} ms",
        f"{layered / compacted:.2f}",
    )
    shutil.rmtree(graph)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[20, 17])
    parser.add_argument("--windows", type=int, default=1000)
    arguments = parser.parse_args()
    show_header(
        "Scale",
        "From scratch",
        "Median window",
        "Ratio",
        "99th percentile",
        "BFS after",
        "Compacted",
        "Ratio",
    )
    for scale in arguments.scales:
        measure_scale(scale, arguments.windows)


if __name__ == "__main__":
    main()
