"""Loads payments with edgemill and LadybugDB, and parses it with Arrow, one after the other."""

import argparse
import json
import shutil
import sys
import time
from functools import partial
from pathlib import Path

from measure import BENCH, EDGEMILL, Measured, measure, median_of, script, show_header, show_row, use_cores

FORMS = {
    "csv": "CSV, 12-byte ids",
    "int64": "CSV, int64 ids",
    "mixed": "CSV, ids of mixed length",
    "parquet": "Parquet",
    "uniform": "CSV, uniform",
    "grid": "CSV, grid",
}


def payments(scale: int, form: str = "csv") -> Path:
    return Path(script("inputs.py", BENCH / "work", str(scale), form).output.strip())


def load_afresh(job: Path, graph: Path, *flags: str) -> Measured:
    shutil.rmtree(graph, ignore_errors=True)
    return measure([EDGEMILL, "load", job, "--into", graph, "--json", *flags])


def load_from_rest(job: Path, graph: Path, *flags: str) -> Measured:
    """A virtual machine may hand memory back to its host two seconds after it is freed, and is then slow to
    use it again. Back to back, only the longer of two loads would pay for that."""
    shutil.rmtree(graph, ignore_errors=True)
    time.sleep(6)
    return load_afresh(job, graph, *flags)


def run_peer(peer: str, folder: Path, form: str, rows: int) -> Measured:
    measured = script("load_peers.py", peer, folder, form)
    seconds, peer_rows, measured.output = measured.output.split()
    if int(peer_rows) != rows:
        sys.exit(f"{peer} has {peer_rows} rows, and edgemill {rows}")
    measured.seconds = float(seconds)
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--repeats", type=int, default=3, help="for edgemill and Arrow; LadybugDB runs once")
    parser.add_argument("--cores", type=int, help="default: all")
    arguments = parser.parse_args()
    use_cores(arguments.cores)

    show_header("Input", "edgemill", "LadybugDB `COPY`", "Ratio", "Arrow's parse", "Ratio", "`info`")
    for form in arguments.forms:
        folder = payments(arguments.scale, form)
        graph = folder / "payments.graph"
        ours = median_of(arguments.repeats, partial(load_afresh, folder / "job.yaml", graph))
        rows = json.loads(ours.output)["loaded"]
        info = median_of(arguments.repeats, partial(measure, [EDGEMILL, "info", graph]))
        arrow = median_of(arguments.repeats, partial(run_peer, "arrow", folder, form, rows))
        ladybug = run_peer("ladybug", folder, form, rows)
        show_row(
            FORMS[form],
            f"{ours.seconds:.2f} s, {ours.peak_mib:.0f} MiB",
            f"{ladybug.seconds:.1f} s, {ladybug.peak_mib:.0f} MiB",
            f"{ladybug.seconds / ours.seconds:.1f} times as fast",
            f"{arrow.seconds:.2f} s",
            f"{ours.seconds / arrow.seconds:.2f} times its time",
            f"{info.seconds:.3f} s",
        )
    print(f"\nLadybugDB {ladybug.output}, Arrow {arrow.output}")


if __name__ == "__main__":
    main()
