"""Times the algorithms on payments beside NetworKit and, if its programs are given, the GAP suite."""

import argparse
import json
import re
import statistics
from functools import partial
from pathlib import Path

from load import load_afresh, payments
from measure import EDGEMILL, Command, measure, median_of, script, show_header, show_row

# In cents. GAP has no default that suits, so it gets the best of these.
GAP_DELTAS = (10, 30, 100, 300, 1000, 3000)


def timing(command: Command, repeats: int) -> dict[str, float]:
    """The medians of what --timing prints."""
    runs = [dict(re.findall(r"(\w+)_seconds=(\S+)", measure(command).messages)) for _ in range(repeats)]
    return {name: statistics.median(float(run[name]) for run in runs) for name in runs[0]}


def time_gap(programs: Path, folder: Path, source: int, repeats: int) -> dict[str, float]:
    plain, weighted = folder / "edges.sg", folder / "edges.wsg"
    if not weighted.exists():
        measure([programs / "converter", "-f", folder / "edges.el", "-b", plain])
        measure([programs / "converter", "-f", folder / "edges.wel", "-w", "-b", weighted])

    def trials(program: str, graph: Path, *options: str) -> float:
        said = measure([programs / program, "-f", graph, "-n", str(repeats), *options]).output
        return statistics.median(map(float, re.findall(r"Trial Time:\s*(\S+)", said)))

    return {
        "bfs": trials("bfs", plain, "-r", str(source)),
        "wcc": trials("cc", plain),
        "pagerank": trials("pr", plain, "-i", "20", "-t", "0"),
        "sssp": min(trials("sssp", weighted, "-r", str(source), "-d", str(delta)) for delta in GAP_DELTAS),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--gap", type=Path, help="the folder of GAP's bfs, cc, pr, sssp and converter")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()

    folder = payments(arguments.scale)
    graph = folder / "payments.graph"
    load_afresh(folder / "job.yaml", graph)
    starts = json.loads(script("algorithm_peers.py", "lists", folder).output)
    number = starts["hub_number"]
    networkit = json.loads(script("algorithm_peers.py", "networkit", folder, str(number), "3").output)
    gap = time_gap(arguments.gap, folder, number, arguments.repeats) if arguments.gap else {}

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
        times = timing(run(name, *given), arguments.repeats)
        ours[name] = times["compute"]
        show_row(
            name,
            f"{times['open']:.3f} s",
            f"{ours[name]:.4f} s",
            f"{gap[name]:.4f} s" if gap else "",
            f"{ours[name] / gap[name]:.2f} times its time" if gap else "",
            f"{networkit[name]:.2f} s",
            f"{networkit[name] / ours[name]:.1f} times as fast",
        )
    user = timing(run(EDGEMILL.parent.parent / "lib" / "user_pagerank.so"), 3)["compute"]
    khop = median_of(arguments.repeats, partial(measure, run("khop", "--from", starts["ordinary"])))
    print(f"\nA user's PageRank: {user:.2f} s, {user / ours['pagerank']:.2f} times the built-in one's time")
    print(f"2 hops from a vertex of average degree, the whole command: {khop.seconds:.3f} s")
    print(f"NetworKit {networkit['version']}")


if __name__ == "__main__":
    main()
