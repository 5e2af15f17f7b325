"""Times the algorithms on payments beside NetworKit and, if its programs are given, the GAP suite."""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from load import load_afresh, payments
from measure import EDGEMILL, Command, measure, median_of, script, show_header, show_row, use_cores


def timing(command: Command, repeats: int, peer: Callable[[], float] | None = None) -> dict[str, float]:
    """The medians of what --timing prints. A peer takes turns with it, since a machine's speed drifts."""
    runs = []
    for _ in range(repeats):
        runs.append({"peer": peer()} if peer else {})
        runs[-1] |= {
            name: float(value)
            for name, value in re.findall(r"(\w+)_seconds=(\S+)", measure(command).messages)
        }
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def best_delta(seconds: Callable[[int], float]) -> int:
    """GAP's sssp has no default that suits, so its delta, in cents, moves for as long as that helps."""
    delta, seconds = 2048, cache(seconds)
    while (better := min(max(delta // 4, 1), delta, delta * 4, key=seconds)) != delta:
        delta = better
    return min(max(delta // 2, 1), delta, delta * 2, key=seconds)


def gap_trials(programs: Path, folder: Path, source: int) -> dict[str, Callable[[], float]]:
    plain, weighted = folder / "edges.sg", folder / "edges.wsg"
    if not weighted.exists():
        measure([programs / "converter", "-f", folder / "edges.el", "-b", plain])
        measure([programs / "converter", "-f", folder / "edges.wel", "-w", "-b", weighted])

    def trial(program: str, graph: Path, *options: object) -> float:
        said = measure([programs / program, "-f", graph, "-n", "3", *map(str, options)]).output
        return statistics.median(map(float, re.findall(r"Trial Time:\s*(\S+)", said)))

    sssp = partial(trial, "sssp", weighted, "-r", source, "-d")
    return {
        "bfs": partial(trial, "bfs", plain, "-r", source),
        "wcc": partial(trial, "cc", plain),
        "pagerank": partial(trial, "pr", plain, "-i", 20, "-t", 0),
        "sssp": partial(sssp, best_delta(sssp)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--gap", type=Path, help="the folder of GAP's bfs, cc, pr, sssp and converter")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--form", choices=["csv", "uniform", "grid"], default="csv")
    parser.add_argument("--cores", type=int, help="default: all")
    parser.add_argument("--gap-only", action="store_true", help="leave out NetworKit and users' programs")
    arguments = parser.parse_args()
    use_cores(arguments.cores)

    folder = payments(arguments.scale, arguments.form)
    graph = folder / "payments.graph"
    load_afresh(folder / "job.yaml", graph)
    starts = json.loads(script("algorithm_peers.py", "lists", folder).output)
    number = starts["hub_number"]
    networkit = {}
    if not arguments.gap_only:
        networkit = json.loads(script("algorithm_peers.py", "networkit", folder, str(number), "3").output)
    gap = gap_trials(arguments.gap, folder, number) if arguments.gap else {}

    def run(algorithm: str | Path, *options: str) -> Command:
        return [EDGEMILL, "run", algorithm, graph, *options, "--timing", "-o", "/dev/null"]

    hub = ["--from", starts["hub"]]
    options = {
        "bfs": hub,
        "wcc": [],
        "pagerank": ["--iterations", "20"],
        "sssp": [*hub, "--weight", "amount"],
    }
    ours: dict[str, float] = {}
    show_header("Algorithm", "Open", "Compute", "GAP suite", "Ratio", "NetworKit", "Ratio")
    for name, given in options.items():
        times = timing(run(name, *given), arguments.repeats, gap.get(name))
        ours[name] = times["compute"]
        show_row(
            name,
            f"{times['open']:.3f} s",
            f"{ours[name]:.4f} s",
            f"{times['peer']:.4f} s" if gap else "",
            f"{ours[name] / times['peer']:.2f} times its time" if gap else "",
            f"{networkit[name]:.2f} s" if networkit else "",
            f"{networkit[name] / ours[name]:.1f} times as fast" if networkit else "",
        )
    if arguments.gap_only:
        return
    user = timing(run(EDGEMILL.parent.parent / "lib" / "user_pagerank.so"), 3)["compute"]
    khop = median_of(arguments.repeats, partial(measure, run("khop", "--from", starts["ordinary"])))
    print(f"\nA user's PageRank: {user:.2f} s, {user / ours['pagerank']:.2f} times the built-in one's time")
    print(f"2 hops from a vertex of average degree, the whole command: {khop.seconds:.3f} s")
    print(f"NetworKit {networkit['version']}")


if __name__ == "__main__":
    main()
