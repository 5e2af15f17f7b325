"""Kills the real process at 200 seeded moments of a windowed load.

Each time the graph opens at a whole version that is no older than the last one reported, and the same command
ends with exactly the graph of a load that was never interrupted.
"""

import json
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

KILLS = 200
WINDOWS = 24
JOB = """
sources:
  roads: {path: ["-"], window: {rows: 150}}
  cuts: {path: cuts, window: {rows: 20}}
edges:
  - {label: road, source: roads, from: &a {label: town, id: a}, to: &b {label: town, id: b},
     properties: {km: int32}}
  - {label: total, source: roads, from: *a, to: *b, key: [], properties: {km: int64}, update: {km: sum}}
  - {label: road, source: cuts, from: *a, to: *b, mode: delete}
traversals:
  - {name: far, algorithm: sssp, from: 1, weight: km}
  - {name: parts, algorithm: wcc}
"""
READS = (["export", "--edges", "road"], ["export", "--edges", "total"], ["result", "far"], ["rejects"])


def write_input(folder, dice):
    pairs = [f"{dice.randrange(300)},{dice.randrange(300)}" for _ in range(150 * WINDOWS)]
    rows = [f"{pair},{'x' if dice.random() < 0.01 else dice.randrange(50)}\n" for pair in pairs]
    (folder / "roads.csv").write_text("a,b,km\n" + "".join(rows))
    (folder / "cuts").mkdir()
    for number in range(3):
        (folder / "cuts" / f"{number}.csv").write_text("a,b\n" + "\n".join(dice.sample(pairs, 150)) + "\n")
    (folder / "job.yaml").write_text(JOB)


def start_load(folder, graph):
    # Following reports each version, and ends with the pipe.
    with (folder / "roads.csv").open() as roads:
        command = ["edgemill", "load", folder / "job.yaml", "--into", graph, "--follow"]
        return subprocess.Popen(command, stdin=roads, stderr=subprocess.PIPE, text=True)


def read(graph, version, which):
    command, *options = READS[which]
    return subprocess.check_output(["edgemill", command, graph, *options, "--at", str(version)])


def latest_version(graph):
    info = subprocess.run(["edgemill", "info", graph, "--json"], capture_output=True, text=True, check=False)
    assert info.returncode in (0, 2), info.stderr
    return json.loads(info.stdout)["version"] if info.returncode == 0 else 0


def finish(folder, graph):
    load = start_load(folder, graph)
    assert load.wait() in (0, 3), load.stderr.read()
    assert latest_version(graph) == WINDOWS


def main(folder):
    dice = random.Random(4)
    write_input(folder, dice)
    whole, graph = folder / "whole", folder / "g"
    finish(folder, whole)
    kills = 0
    while kills < KILLS:
        load = start_load(folder, graph)
        said = "".join(load.stderr.readline() for _ in range(dice.choice([0, 1, 1, 4, 12])))
        time.sleep(dice.uniform(0, 0.02 if said else 0.08))
        load.kill()
        said += load.communicate()[1]
        assert load.returncode in (0, 3, -signal.SIGKILL), said
        kills += load.returncode == -signal.SIGKILL
        version = latest_version(graph)
        assert version >= max(map(int, re.findall(r"^version (\d+) in", said, re.MULTILINE)), default=0)
        if version > 0:
            assert read(graph, version, kills % len(READS)) == read(whole, version, kills % len(READS))
        if version == WINDOWS or kills == KILLS:
            finish(folder, graph)
            subprocess.run(["edgemill", "verify", graph], capture_output=True, check=True)
            for which in range(len(READS)):
                assert read(graph, WINDOWS, which) == read(whole, WINDOWS, which)
            shutil.rmtree(graph)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-kill-") as name:
        main(Path(name))
