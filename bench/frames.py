"""Loads payments in Python: from its CSV files, and from data frames that hold the same rows."""

import argparse
import shutil
import statistics
import sys
import time

import edgemill
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv as csv
from load import payments
from measure import show_header, show_row

FRAMES = {
    "CSV files": None,
    "pandas": lambda table: table.to_pandas(types_mapper={pa.date32(): pd.ArrowDtype(pa.date32())}.get),
    "Polars": lambda table: pl.from_arrow(table),
    "pyarrow": lambda table: table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    folder = payments(arguments.scale)
    tables = {name: csv.read_csv(folder / f"{name}.csv") for name in ("accounts", "transfers")}
    rows = sum(map(len, tables.values()))
    sources = {
        name: {key: convert(table) for key, table in tables.items()} if convert else {}
        for name, convert in FRAMES.items()
    }

    # In turns, so that each meets the machine in the same state.
    times: dict[str, list[float]] = {name: [] for name in sources}
    for _ in range(arguments.repeats):
        for name, frames in sources.items():
            start = time.perf_counter()
            loaded = edgemill.load(
                folder / "job.yaml", sources=frames, into=folder / "frames.graph", progress=False
            ).loaded
            times[name].append(time.perf_counter() - start)
            shutil.rmtree(folder / "frames.graph")
            if loaded != rows:
                sys.exit(f"{name} gave {loaded} of {rows} rows")

    print(f"pandas {pd.__version__}, Polars {pl.__version__}, pyarrow {pa.__version__}")
    show_header("Source", "Load", "Times CSV's")
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in medians.items():
        show_row(name, f"{seconds:.2f} s", f"{seconds / medians['CSV files']:.2f}")


if __name__ == "__main__":
    main()
