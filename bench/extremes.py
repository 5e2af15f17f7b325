"""Loads inputs that are extreme in one way each: size, a hub, files, properties and versions."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from load import load_afresh, load_from_rest, payments
from measure import BENCH, EDGEMILL, Measured, measure, median_of, show_header, show_row

ENDS = {"from": {"label": "v", "id": "a", "id_type": "int64"}, "to": {"label": "v", "id": "b"}}
EDGES = {"edges": [{"label": "e", "source": "rows", **ENDS}]}


def show(title: str, measured: Measured) -> None:
    show_row(title, f"{measured.seconds:.2f} s", f"{measured.peak_mib:,.0f} MiB")


def load(folder: Path, source: dict[str, Any], job: dict[str, Any], rows: int) -> Measured:
    (folder / "job.yaml").write_text(json.dumps({"into": "graph", "sources": {"rows": source}} | job))
    measured = measure([EDGEMILL, "load", folder / "job.yaml", "--json"])
    if (loaded := json.loads(measured.output)["loaded"]) != rows:
        sys.exit(f"{loaded} rows were loaded, not {rows}")
    return measured


def on_graph(folder: Path, command: str, *words: str) -> Measured:
    return measure([EDGEMILL, *command.split(), folder / "graph", *words])


def size(_: Path) -> None:
    folders = {scale: payments(scale) for scale in (19, 23)}
    for manner, load_payments in ("back to back", load_afresh), ("after a pause", load_from_rest):
        times = []
        for scale, folder in folders.items():
            graph = folder / "payments.graph"
            loaded = median_of(3, partial(load_payments, folder / "job.yaml", graph, "--memory", "512MB"))
            times.append(loaded.seconds)
            rows = json.loads(loaded.output)["loaded"]
            show(f"Scale {scale}: {rows:,} rows, `--memory 512MB`, {manner}", loaded)
            shutil.rmtree(graph)
        show_row("Their ratio", f"{times[1] / times[0]:.1f}", "")


def write_hub(file: Path, edges: int, others: int) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv as csv

    far = np.random.default_rng(1).permutation(edges) % others + 1
    csv.write_csv(pa.table({"a": np.zeros(edges, np.int8), "b": far}), file)


def hub(work: Path) -> None:
    edges = 50_000_000
    for others in 1_000_000, edges:
        (folder := work / str(others)).mkdir()
        # In another process, since a child's peak starts at its parent's size.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_hub, folder / "in.csv", edges, others).result()
        show(
            f"One vertex with {edges:,} edges to {others:,} others",
            load(folder, {"path": "in.csv"}, EDGES, edges),
        )
        show("BFS from it", on_graph(folder, "run bfs", "--from", "0", "--top", "1"))
        on_graph(folder, "verify")
        shutil.rmtree(folder)


def files(folder: Path) -> None:
    (folder / "in").mkdir()

    def write(number: int) -> None:
        rows = "".join(f"{number},{number * 7 + row},{row}.5\n" for row in range(100))
        (folder / f"in/{number:05}.csv").write_text("a,b,amount\n" + rows)

    for number in range(10_000):
        write(number)
    show("10,000 files of 100 rows", load(folder, {"path": "in"}, EDGES, 1_000_000))
    write(10_000)
    show("The same, with one more", load(folder, {"path": "in"}, EDGES, 100))


def properties(folder: Path) -> None:
    rows, columns = 100_000, 1_200
    with (folder / "in.csv").open("w") as file:
        file.write("id," + ",".join(f"p{column}" for column in range(columns)) + "\n")
        kinds = [[f"{n}", f"{n}.25", f"text{n}", f"2024-01-{n % 28 + 1:02}"] for n in range(97)]
        tails = [
            ",".join(kinds[(n + column) % 97][column % 4] for column in range(columns)) for n in range(97)
        ]
        file.writelines(f"{row},{tails[row % 97]}\n" for row in range(rows))
    job = {"vertices": [{"label": "v", "source": "rows", "id": "id"}]}
    mebibytes = (folder / "in.csv").stat().st_size >> 20
    show(
        f"{rows:,} vertices of {columns:,} properties, {mebibytes} MiB",
        load(folder, {"path": "in.csv"}, job, rows),
    )
    show("Exporting them", on_graph(folder, "export", "--vertices", "v", "-o", "/dev/null"))
    show("Two hops", on_graph(folder, "run khop", "--from", "5"))


def versions(folder: Path) -> None:
    count = 100_000
    source = {"path": "in.csv", "window": {"rows": 1}}
    job = EDGES | {"keep": "7d"}
    (folder / "in.csv").write_text("a,b\n" + "".join(f"{row},{row // 2}\n" for row in range(count)))
    show(f"{count:,} versions of one edge each, with `keep: 7d`", load(folder, source, job, count))
    with (folder / "in.csv").open("a") as file:
        file.write("1,2\n")
    show("One more", load(folder, source, job, 1))
    show("`info`", on_graph(folder, "info"))
    show(
        "BFS at version 50,000", on_graph(folder, "run bfs", "--from", "49999", "--at", "50000", "--top", "1")
    )
    show("`history`", on_graph(folder, "history", "-o", "/dev/null"))
    used = subprocess.check_output(["du", "-sm", folder / "graph"], text=True).split()[0]
    show(f"`compact --keep 1`, of {int(used):,} MiB on disk", on_graph(folder, "compact", "--keep", "1"))
    on_graph(folder, "verify")


def main() -> None:
    cases: dict[str, Callable[[Path], None]] = {
        case.__name__: case for case in (size, hub, files, properties, versions)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=list(cases))
    names = parser.parse_args().cases
    show_header("Work", "Time", "Resident")
    for name in names:
        with tempfile.TemporaryDirectory(dir=BENCH / "work") as folder:
            cases[name](Path(folder))


if __name__ == "__main__":
    main()
