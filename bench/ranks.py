"""Runs algorithms on payments over 1, 2 and 4 ranks of one thread, and in one process with two threads."""

import argparse
import json
import re
import statistics
from pathlib import Path

from load import load_afresh, payments
from measure import EDGEMILL, Command, measure, show_header, show_row

MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--mca",
    "pml",
    "ob1",
    "--mca",
    "btl",
    "self,sm",
]


def trial(command: Command, repeats: int) -> tuple[float, float, float]:
    """The median seconds of computing, the bytes exchanged, and the highest peak of any one process."""
    runs = [measure(command) for _ in range(repeats)]
    said = [dict(re.findall(r"(\w+)=(\S+)", run.messages)) for run in runs]
    seconds = statistics.median(float(figures["compute_seconds"]) for figures in said)
    return seconds, float(said[0].get("bytes_exchanged", 0)), max(run.peak_mib for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    folder = payments(arguments.scale)
    job, whole, divided = folder / "shards.yaml", folder / "payments.graph", folder / "shards.graph"
    job.write_text(f"shards: 4\n{(folder / 'job.yaml').read_text()}")
    load_afresh(folder / "job.yaml", whole)
    load_afresh(job, divided)
    edges = json.loads(measure([EDGEMILL, "info", whole, "--json"]).output)["edges"]["transfer"]
    hub = ["--from", (folder / "hub.txt").read_text()]
    questions: dict[str, list[str | Path]] = {
        "pagerank": ["pagerank"],
        "bfs": ["bfs", *hub],
        "wcc": ["wcc"],
        "sssp": ["sssp", *hub, "--weight", "amount"],
        "A user's PageRank": [EDGEMILL.parent.parent / "lib" / "user_pagerank.so"],
    }
    show_header(
        "Algorithm",
        "2 threads",
        "With 4 shards",
        "2 ranks",
        "Times 2 threads'",
        "MiB a rank, of 1, 2, 4",
        "Bytes an edge, with 2, 4",
    )
    for name, (algorithm, *options) in questions.items():
        rest: list[str | Path] = [*options, "--timing", "-o", "/dev/null", "--threads"]
        plain, sharded = (
            trial([EDGEMILL, "run", algorithm, graph, *rest, "2"], arguments.repeats)[0]
            for graph in (whole, divided)
        )
        over = {
            ranks: trial(
                [*MPIRUN, "-n", str(ranks), EDGEMILL, "run", algorithm, divided, "--mpi", *rest, "1"],
                arguments.repeats if ranks == 2 else 1,
            )
            for ranks in (1, 2, 4)
        }
        show_row(
            name,
            *(f"{seconds:.3f} s" for seconds in (plain, sharded, over[2][0])),
            f"{over[2][0] / plain:.2f}",
            ", ".join(f"{peak:.0f}" for _, _, peak in over.values()),
            ", ".join(f"{over[ranks][1] / edges:.2f}" for ranks in (2, 4)),
        )


if __name__ == "__main__":
    main()
