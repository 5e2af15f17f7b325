"""Loads or parses a payments folder with a peer, and prints the seconds, the rows and the peer's version.

The seconds leave out starting Python and importing the peer.
"""

import os
import sys
import tempfile
import time
from pathlib import Path


def with_ladybug(folder: Path, form: str) -> tuple[float, int, str]:
    import ladybug

    extension, options = ("parquet", "") if form == "parquet" else ("csv", "(header=true)")
    id_type = "INT64" if form == "int64" else "STRING"
    with tempfile.TemporaryDirectory(dir=folder) as place:
        start = time.perf_counter()
        database = ladybug.Database(f"{place}/graph", max_num_threads=len(os.sched_getaffinity(0)))
        connection = ladybug.Connection(database)
        for statement in (
            f"CREATE NODE TABLE account(id {id_type} PRIMARY KEY, name STRING, city STRING, opened DATE,"
            " balance DOUBLE)",
            "CREATE REL TABLE transfer(FROM account TO account, amount DOUBLE, at TIMESTAMP)",
            f"COPY account FROM '{folder}/accounts.{extension}' {options}",
            f"COPY transfer FROM '{folder}/transfers.{extension}' {options}",
        ):
            connection.execute(statement)
        seconds = time.perf_counter() - start
        patterns = ("(:account)", "()-[:transfer]->()")
        rows = sum(connection.execute(f"MATCH {each} RETURN count(*)").get_next()[0] for each in patterns)
        connection.close()
        database.close()
    return seconds, rows, ladybug.__version__


def with_arrow(folder: Path, form: str) -> tuple[float, int, str]:
    import pyarrow
    import pyarrow.csv
    import pyarrow.parquet

    read = pyarrow.parquet.read_table if form == "parquet" else pyarrow.csv.read_csv
    extension = "parquet" if form == "parquet" else "csv"
    start = time.perf_counter()
    tables = [read(folder / f"{name}.{extension}") for name in ("accounts", "transfers")]
    return time.perf_counter() - start, sum(map(len, tables)), pyarrow.__version__


if __name__ == "__main__":
    peer = {"ladybug": with_ladybug, "arrow": with_arrow}[sys.argv[1]]
    print(*peer(Path(sys.argv[2]), sys.argv[3]))
