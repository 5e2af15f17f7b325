"""Expands the largest hub of payments through the console's API, with the server idle and while it loads."""

import argparse
import shutil
import statistics
import sys
import time
from typing import Any

from load import load_afresh, payments
from measure import BENCH, EDGEMILL, measure, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from console_server import Console

GRAPH = "payments.graph"
HUB = """SELECT id, count(*) FROM (SELECT _from AS id FROM transfer UNION ALL SELECT _to FROM transfer)
         GROUP BY 1 ORDER BY 2 DESC LIMIT 1"""


def expand(console: Console, hub: dict[str, Any]) -> float:
    """The requests that the page makes for it."""
    start = time.perf_counter()
    groups = console.call("GET /api/graph/neighbours", graph=GRAPH, limit=40, **hub)["groups"]
    names = [hub, *(vertex for group in groups for vertex in group["vertices"])]
    drawn = console.call("POST /api/graph/subgraph", graph=GRAPH, vertices=names)
    if len(drawn["vertices"]) < 2:
        sys.exit("the hub has no neighbours")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    folder = payments(parser.parse_args().scale)
    load_afresh(folder / "job.yaml", folder / GRAPH)
    found = measure([EDGEMILL, "sql", HUB, "--graph", folder / GRAPH, "--format", "csv"])
    id_, edges = found.output.split()[1].split(",")
    hub = {"label": "account", "id": id_}

    times: dict[str, list[float]] = {"Idle": [], "Reloading the same graph": []}
    with Console(folder, program=EDGEMILL) as console:
        times["Idle"] = [expand(console, hub) for _ in range(20)]
        for _ in range(3):
            console.call("POST /api/runs", job="job.yaml", reload=True)
            while console.last_run()["state"] == "running":
                times["Reloading the same graph"].append(expand(console, hub))
            if console.last_run()["state"] != "done":
                sys.exit(f"the load failed: {console.last_run()['problems']}")
    shutil.rmtree(folder / GRAPH)

    print(f"The hub has {int(edges):,} edges.")
    show_header("The server", "Expansions", "Median", "Slowest")
    for state, seconds in times.items():
        show_row(
            state,
            str(len(seconds)),
            f"{statistics.median(seconds) * 1e3:.0f} ms",
            f"{max(seconds) * 1e3:.0f} ms",
        )


if __name__ == "__main__":
    main()
