"""Loads payments into Neo4j and HugeGraph, beside an UNWIND loop and HugeGraph-Loader, on new servers."""

import argparse
import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import BENCH, EDGEMILL, Command, measure, script, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from databases import PASSWORD
from graph_servers import HugeGraph, Neo4j

KEYS = {
    "id": "Text",
    "name": "Text",
    "city": "Text",
    "opened": "Date",
    "balance": "Double",
    "amount": "Double",
    "at": "Date",
}
LABELS = """
schema.vertexLabel('account').properties('id', 'name', 'city', 'opened', 'balance').primaryKeys('id').create()
schema.edgeLabel('transfer').link('account', 'account').properties('amount', 'at')
      .multiTimes().sortKeys('at').create()
"""


def write_loader_files(payments: Path, folder: Path) -> list[str | Path]:
    def source(name: str, date_format: str) -> dict[str, str]:
        return {"type": "file", "path": str(payments / name), "date_format": date_format}

    accounts = {"label": "account", "input": source("accounts.csv", "yyyy-MM-dd")}
    transfers = {
        "label": "transfer",
        "input": source("transfers.csv", "yyyy-MM-dd HH:mm:ss"),
        "source": ["src"],
        "target": ["dst"],
        "field_mapping": {"src": "id", "dst": "id"},
    }
    (folder / "struct.json").write_text(json.dumps({"vertices": [accounts], "edges": [transfers]}))
    (folder / "schema.groovy").write_text(
        "".join(f"schema.propertyKey('{name}').as{kind}().create()\n" for name, kind in KEYS.items()) + LABELS
    )
    return ["-f", folder / "struct.json", "-s", folder / "schema.groovy"]


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def trial(
    name: str, brand: Callable[[Path, list[str]], Any], command: Callable[[Any], Command], edges: int
) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), brand(Path(folder), []) as server:
        before = cpu_seconds(server.process.pid)
        run = measure(command(server))
        busy = cpu_seconds(server.process.pid) - before
        if isinstance(server, Neo4j):
            assert server.cypher("MATCH ()-[e]->() RETURN count(e)") == [(edges,)]
        else:
            assert f"edge insert success           : {edges} " in run.output, run.output
    show_row(
        name,
        f"{run.seconds:.1f} s",
        f"{edges / run.seconds:,.0f}",
        f"{run.cpu_seconds:.1f} s",
        f"{run.peak_mib:.0f} MiB",
        f"{busy / run.seconds:.2f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="16")
    parser.add_argument("--brands", nargs="+", default=["neo4j", "hugegraph"])
    parser.add_argument(
        "--loops", nargs="*", default=["10000x1", "5000x2", "10000x2", "20000x2"], help="rows x writers"
    )
    arguments = parser.parse_args()
    os.environ.update(NEO4J_PASSWORD=PASSWORD, BUILD=str(BENCH.parent / "build"))
    payments = Path(script("inputs.py", BENCH / "work", arguments.scale, "csv").output.strip())
    edges = (payments / "transfers.csv").read_bytes().count(b"\n") - 1

    show_header("Loader", "Time", "Edges a second", "Its CPU time", "Its peak", "The server's busy cores")
    if "neo4j" in arguments.brands:
        trial(
            "edgemill, into Neo4j",
            Neo4j,
            lambda server: [
                EDGEMILL,
                "load",
                payments / "job.yaml",
                "--into",
                server.url(),
                "--state",
                "state",
            ],
            edges,
        )
        for loop in arguments.loops:

            def unwind(server: Neo4j, loop: str = loop) -> Command:
                return [sys.executable, BENCH / "unwind.py", payments, server.url(), *loop.split("x")]

            trial(f"UNWIND loop, {loop}", Neo4j, unwind, edges)
    if "hugegraph" in arguments.brands:
        trial(
            "edgemill, into HugeGraph",
            HugeGraph,
            lambda server: [
                EDGEMILL,
                "hugegraph-loader",
                *server.flags(),
                *write_loader_files(payments, server.folder),
            ],
            edges,
        )
        trial(
            "HugeGraph-Loader",
            HugeGraph,
            lambda server: [*server.original_loader(), *write_loader_files(payments, server.folder)],
            edges,
        )


if __name__ == "__main__":
    main()
