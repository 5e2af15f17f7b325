"""Copies a table to a CSV file, and loads it as a graph, beside each database's own client dumping it."""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import BENCH, EDGEMILL, Measured, measure, median_of, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from databases import BRANDS, PASSWORD, SERVERS, USER, Database

TARGETS = {
    "copy": "tables: [{source: t, into: out.csv}]",
    "graph": "into: g\nvertices: [{label: t, source: t, id: id}]",
}


def fill(database: Database, table: str, rows: int) -> None:
    moment = {
        "sqlite": "datetime(1700000000 + i, 'unixepoch')",
        "mysql": "FROM_UNIXTIME(1700000000 + i)",
    }.get(database.brand, "to_timestamp(1700000000 + i)")
    key = "INTEGER" if database.brand == "sqlite" else "BIGINT"
    database.sql(f"""
        CREATE TABLE {table} (
            id {key} PRIMARY KEY, name VARCHAR(40), account INTEGER, amount DECIMAL(12,2), at TIMESTAMP NULL);
        INSERT INTO {table} WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
        SELECT i, 'Holder ' || (i * 397 % 1000003), i * 211 % 99991, i * 31 % 100000 / 100.0, {moment} FROM n
    """)
    if database.brand == "postgresql":
        database.sql(f"VACUUM ANALYZE {table}")


def dump(database: Database) -> Measured:
    """Over the same kind of connection as edgemill's, and unbuffered."""
    programs, place = (
        SERVERS / "bin",
        f"-h127.0.0.1 -P{database.port} -u{USER} --ssl-mode=disabled {database.name}",
    )
    command = {
        "sqlite": f"{programs}/sqlite3 -csv {database.folder}/{database.name} 'SELECT * FROM large'",
        "postgresql": f"{programs}/psql {database.url()}?sslmode=disable -c 'COPY large TO STDOUT CSV'",
        "mysql": f"{programs}/mysql --no-defaults --quick -B {place} --get-server-public-key "
        "-e 'SELECT * FROM large'",
    }[database.brand]
    return measure(["sh", "-c", f"{command} >{database.folder}/dump.csv"])


def load(database: Database, table: str, target: str) -> Measured:
    folder = database.folder / "load"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    url = database.url() + ("?sslmode=disable" if database.port else "")
    (folder / "job.yaml").write_text(f'sources: {{t: {{url: "{url}", table: {table}}}}}\n{TARGETS[target]}')
    return measure([EDGEMILL, "load", folder / "job.yaml"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--brands", nargs="+", default=["postgresql", "mysql", "sqlite"])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.environ.update(PGPASSWORD=PASSWORD, MYSQL_PWD=PASSWORD)

    show_header(
        "Database", "Its client", "To CSV", "Ratio", "Peak; on a fifth of the rows", "To a graph", "Ratio"
    )
    for brand in arguments.brands:
        with tempfile.TemporaryDirectory() as folder, BRANDS[brand](Path(folder)) as database:
            database.use("bench")
            fill(database, "large", arguments.rows)
            fill(database, "small", arguments.rows // 5)
            client = median_of(arguments.repeats, partial(dump, database))
            copy, small, graph = (
                median_of(arguments.repeats, partial(load, database, *what))
                for what in [("large", "copy"), ("small", "copy"), ("large", "graph")]
            )
            show_row(
                brand,
                f"{client.seconds:.2f} s",
                f"{copy.seconds:.2f} s",
                f"{copy.seconds / client.seconds:.2f}",
                f"{copy.peak_mib:.0f} MiB; {small.peak_mib:.0f} MiB",
                f"{graph.seconds:.2f} s, {graph.peak_mib:.0f} MiB",
                f"{graph.seconds / client.seconds:.2f}",
            )


if __name__ == "__main__":
    main()
