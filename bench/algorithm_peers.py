"""The peers' side of algorithms.py. They number the accounts in the file's order, as edgemill does."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv


def numbered(folder: Path) -> tuple[pa.Table, pa.Array]:
    ids = csv.read_csv(folder / "accounts.csv")["id"].combine_chunks()
    transfers = csv.read_csv(folder / "transfers.csv")
    ends = {name: pc.index_in(transfers[name], ids) for name in ("src", "dst")}
    return pa.table(ends | {"amount": transfers["amount"]}), ids


def write_edge_lists(folder: Path) -> dict[str, object]:
    """Writes the edges as GAP reads them, with weights in cents, and names the vertices to start from."""
    edges, ids = numbered(folder)
    cents = pc.round(pc.multiply(edges["amount"], 100)).cast(pa.int32())
    options = csv.WriteOptions(include_header=False, delimiter=" ")
    csv.write_csv(edges.select(["src", "dst"]), folder / "edges.el", options)
    csv.write_csv(edges.set_column(2, "cents", cents), folder / "edges.wel", options)
    degrees = np.bincount(np.asarray(edges["src"]), minlength=len(ids))
    hub = int(degrees.argmax())
    ordinary = int(np.flatnonzero(degrees == round(degrees.mean()))[0])
    return {"hub_number": hub, "hub": ids[hub].as_py(), "ordinary": ids[ordinary].as_py()}


def time_networkit(folder: Path, source: int, repeats: int) -> dict[str, object]:
    import networkit as nk

    edges, ids = numbered(folder)
    ends = tuple(np.asarray(edges[name]).astype(np.uint64) for name in ("src", "dst"))
    plain = nk.GraphFromCoo(ends, n=len(ids), directed=True)
    weighted = nk.GraphFromCoo((np.array(edges["amount"]), ends), n=len(ids), directed=True, weighted=True)

    def pagerank() -> None:
        ranks = nk.centrality.PageRank(plain, 0.85, 0.0, False, nk.centrality.SinkHandling.DistributeSinks)
        ranks.maxIterations = 20
        ranks.run()

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    works: dict[str, Callable[[], object]] = {
        "bfs": lambda: nk.distance.BFS(plain, source, storePaths=False).run(),
        "wcc": lambda: nk.components.WeaklyConnectedComponents(plain).run(),
        "pagerank": pagerank,
        "sssp": lambda: nk.distance.Dijkstra(weighted, source, storePaths=False).run(),
    }
    times = {name: statistics.median(seconds(work) for _ in range(repeats)) for name, work in works.items()}
    return {"version": nk.__version__, **times}


if __name__ == "__main__":
    if sys.argv[1] == "lists":
        print(json.dumps(write_edge_lists(Path(sys.argv[2]))))
    else:
        print(json.dumps(time_networkit(Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))))
