"""Groups a million JSON keys, beside a client that only fetches them, and beside Trino."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from measure import BENCH, EDGEMILL, Command, Measured, measure, median_of, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from redis_servers import Server
from trino_server import Trino

QUERY = "SELECT city, count(*), sum(age) FROM person GROUP BY city ORDER BY city"
DISCARD = BENCH.parent / "build/bin/redis_discard"
COLUMNS = {"id": "bigint", "name": "varchar", "city": "varchar", "age": "bigint", "score": "double"}


def fill(server: Server, keys: int) -> float:
    """Returns the mean size of a value."""
    dice = random.Random(1)
    total = 0
    for start in range(0, keys, 10_000):
        values = {
            f"person:{n}": json.dumps(
                {
                    "id": n,
                    "name": f"Holder {dice.getrandbits(40):x}",
                    "email": f"{dice.getrandbits(48):x}@example.org",
                    "city": f"City {dice.randrange(200)}",
                    "age": dice.randrange(18, 90),
                    "score": round(dice.random() * 100, 2),
                    "active": dice.random() < 0.5,
                    "tags": ["alpha", "beta"],
                    "note": f"{dice.getrandbits(160):x}",
                }
            )
            for n in range(start, min(start + 10_000, keys))
        }
        total += sum(map(len, values.values()))
        server.client.mset(values)
    return total / keys


def write_catalog(folder: Path, port: int, count: int) -> Path:
    fields = [{"name": name, "type": kind, "mapping": name} for name, kind in COLUMNS.items()]
    (folder / "tables").mkdir(exist_ok=True)
    (folder / "tables/person.json").write_text(
        json.dumps({"tableName": "person", "value": {"dataFormat": "json", "fields": fields}})
    )
    catalog = folder / f"redis{count}.properties"
    catalog.write_text(
        f"connector.name=redis\nredis.nodes=127.0.0.1:{port}\nredis.table-description-dir={folder}/tables\n"
        "redis.key-prefix-schema-table=true\n"
        + (f"redis.scan-count={count}\nredis.max-keys-per-fetch={count}\n" if count else "")
    )
    return catalog


def run_trino(
    folder: Path, catalogs: list[Path], repeats: int, wanted: list[list[Any]]
) -> tuple[str, Measured]:
    """The best of the catalogs, once Java is warm."""
    installed = BENCH / "work/trino"
    if not installed.exists():
        subprocess.run(
            [BENCH.parent / "scripts/create-environment", installed, BENCH / "trino.yml"], check=True
        )
    with Trino(folder, installed, catalogs) as trino:

        def timed(catalog: Path) -> Measured:
            start = time.perf_counter()
            rows = trino.query(QUERY, catalog.stem)
            assert rows == wanted, "Trino gave other rows"
            return Measured(time.perf_counter() - start, trino.peak_mib(), "", "")

        for catalog in catalogs:
            timed(catalog)
        trials = {c.stem.removeprefix("redis"): median_of(repeats, partial(timed, c)) for c in catalogs}
    return min(trials.items(), key=lambda trial: trial[1].seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument(
        "--counts", type=int, nargs="+", default=[1000, 10_000], help="keys a page, for the peers"
    )
    parser.add_argument("--no-trino", action="store_true")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="edgemill-bench-") as name,
        Server(Path(name), "redis7") as server,
    ):
        folder = Path(name)
        print(f"{arguments.keys:,} keys of {fill(server, arguments.keys):.0f} bytes")

        commands: dict[int, Command] = {
            n: [DISCARD, str(server.port), "person:*", str(n)] for n in arguments.counts
        }
        commands[0] = [
            EDGEMILL,
            "sql",
            QUERY,
            "--catalog",
            write_catalog(folder, server.port, 0),
            "--format",
            "jsonl",
        ]
        # In turns, since the server's speed drifts.
        turns = [{n: measure(command) for n, command in commands.items()} for _ in range(arguments.repeats)]
        runs = {n: median_of(len(turns), iter([turn[n] for turn in turns]).__next__) for n in commands}
        ours = runs.pop(0)
        best, floor = min(runs.items(), key=lambda trial: trial[1].seconds)
        assert int(floor.output) == arguments.keys
        rows = [list(json.loads(line).values()) for line in ours.output.splitlines()]
        assert sum(row[1] for row in rows) == arguments.keys
        results = {f"Scan and discard, {best} a page": floor, "edgemill": ours}
        if not arguments.no_trino:
            catalogs = [write_catalog(folder, server.port, count) for count in arguments.counts]
            count, trino = run_trino(folder, catalogs, arguments.repeats, rows)
            results[f"Trino, {count} a page"] = trino
    show_header("Client", "Time", "Ratio", "Peak")
    for client, run in results.items():
        show_row(
            client, f"{run.seconds:.2f} s", f"{run.seconds / floor.seconds:.2f}", f"{run.peak_mib:,.0f} MiB"
        )


if __name__ == "__main__":
    main()
