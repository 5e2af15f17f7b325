"""Runs under a real MPI. The first argument is openmpi, mpich or namespaces; more name the tests to run."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from processes import descendants, read
from program import expect
from run_case import PROJECT, SKIPPED
from suite import Suite

SUITE = Suite()
on = SUITE.on
USER_PAGERANK = Path(os.environ["BUILD"]) / "lib/user_pagerank.so"
QUESTIONS = [
    "bfs --from t0",
    "sssp --from t0 --weight km",
    "wcc",
    "pagerank",
    "cdlp",
    "lcc",
    "triangles",
    "kcore",
    "khop --from t0",
    "path --from t0 --to t77 --weight km --undirected",
    "cycles --hops 3 --time at --limit 200",
]


class OpenMpi:
    start = (
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--mca",
        "btl",
        "self,sm",
        "--mca",
        "pml",
        "ob1",
    )

    def command(self, ranks, *words):
        return [*self.start, "-n", str(ranks), "edgemill", *map(str, words), "--mpi"]

    def run(self, program, ranks, *words, status=0):
        done = subprocess.run(
            self.command(ranks, *words),
            cwd=program.folder,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert done.returncode == status, f"{words} exited with {done.returncode}\n{done.stderr}"
        return done


class Mpich(OpenMpi):
    start = ("env", "UCX_TLS=self,sm", PROJECT / ".env-servers/mpich/bin/mpiexec", "-hosts", "127.0.0.1")


class Namespaces(OpenMpi):
    """A host for each rank, on a bridge that leads nowhere else. The launcher has one too."""

    def __init__(self, names, agent):
        subnet = "10.213.0.0/24"
        settings = {"plm_ssh_agent": agent, "prte_if_include": subnet, "prte_keep_fqdn_hostnames": "1"}
        self.start = (
            *("ip", "netns", "exec", names[0], "mpirun", "--allow-run-as-root", "--bind-to", "none"),
            *(word for name, value in settings.items() for word in ("--prtemca", name, str(value))),
            *("--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", subnet),
            *("--host", ",".join(f"10.213.0.{host}" for host in range(2, len(names) + 1))),
        )


def ip(line: str) -> None:
    subprocess.run(["ip", *line.split()], check=True)


@contextmanager
def namespaces(folder: Path) -> Iterator[Namespaces]:
    prefix = f"edgemill-{os.getpid()}"
    names = [f"{prefix}-{host}" for host in range(1, 6)]
    try:
        ip(f"netns add {names[0]}")
        subprocess.run(["unshare", "--uts", "true"], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(SKIPPED)
    try:
        for line in (
            "link add hub type bridge",
            "addr add 10.213.0.1/24 dev hub",
            "link set hub up",
            "link set lo up",
        ):
            ip(f"-n {names[0]} {line}")
        for host, name in enumerate(names[1:], start=2):
            ip(f"netns add {name}")
            ip(f"-n {names[0]} link add v{host} type veth peer name eth0 netns {name}")
            ip(f"-n {names[0]} link set v{host} master hub up")
            for line in (f"addr add 10.213.0.{host}/24 dev eth0", "link set eth0 up", "link set lo up"):
                ip(f"-n {name} {line}")
        # It stands in for ssh.
        agent = folder / "agent"
        agent.write_text(
            "#!/bin/sh\nhost=${1##*.}\nshift\n"
            f'exec ip netns exec {prefix}-$host unshare --uts sh -c "hostname host$host; $*"\n'
        )
        agent.chmod(0o755)
        yield Namespaces(names, agent)
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def write_roads(program, edges=20_000, towns=3000, **keys):
    dice = random.Random(11)
    town = lambda: f"t{dice.randrange(dice.randrange(towns) + 1)}"  # noqa: E731
    rows = (f"{town()},{town()},{dice.randrange(900) / 7},{dice.randrange(99)}\n" for _ in range(edges))
    program.write("roads.csv", "a,b,km,at\n" + "".join(rows))
    ends = {"from": {"label": "town", "id": "a"}, "to": {"label": "town", "id": "b"}}
    road = {"label": "road", "source": "roads", **ends}
    program.write(
        "job.yaml", {"into": "g", "shards": 4, "sources": {"roads": "roads.csv"}, "edges": [road], **keys}
    )


def values_of(text):
    return {line.rpartition(",")[0]: float(line.rpartition(",")[2]) for line in text.splitlines()[1:]}


def expect_close(actual, expected):
    actual, expected = values_of(actual), values_of(expected)
    expect(list(actual), list(expected))
    assert all(abs(actual[key] - value) < 1e-12 * value for key, value in expected.items())


@on()
def algorithms_equal_the_local_result(mpi, program):
    write_roads(program)
    program.load()
    for algorithm, *options in map(str.split, QUESTIONS):
        expected = program.run("run", algorithm, "g", *options).stdout
        assert expected.count("\n") > 2
        for ranks in (1, 2, 4) if type(mpi) is OpenMpi else (4,):
            found = mpi.run(program, ranks, "run", algorithm, "g", *options).stdout
            expect((algorithm, ranks, found), (algorithm, ranks, expected))
    found = mpi.run(program, 4, "run", USER_PAGERANK, "g").stdout
    expect_close(found, program.run("run", USER_PAGERANK, "g").stdout)


@on()
def standing_answers_follow_each_window(mpi, program):
    traversals = [
        {"name": "ranks", "algorithm": "pagerank"},
        {"name": "far", "algorithm": "sssp", "from": "t0", "weight": "km"},
        {"name": "own", "algorithm": str(USER_PAGERANK)},
    ]
    write_roads(
        program, traversals=traversals, sources={"roads": {"path": "roads.csv", "window": {"rows": 7000}}}
    )
    program.load("--into", "local")
    expect(json.loads(mpi.run(program, 3, "load", "job.yaml", "--json").stdout)["version"], 3)
    for version in "123":
        for name in ("ranks", "far", "own"):
            found, expected = (
                program.run("result", graph, name, "--at", version).stdout for graph in ("g", "local")
            )
            (expect_close if name == "own" else expect)(found, expected)


@on("openmpi", "mpich")
def errors_are_told_once(mpi, program):
    write_roads(program, edges=600_000, shards=2)
    program.load()
    expect(
        mpi.run(program, 2, "run", "bfs", "g", "--from", "Atlantis", status=2).stderr.count("no vertex"), 1
    )
    expect(mpi.run(program, 2, "run", "wcc", "absent", status=2).stderr.count("error: absent"), 1)
    assert "2 shards, too few for 3 ranks" in mpi.run(program, 3, "run", "wcc", "g", "--top", "1").stderr
    with open(program.folder / "g/segments" / max(files_by_shard(program)[1]), "r+b") as segment:
        segment.write(b"damage")
    said = mpi.run(
        program, 2, "run", "sssp", "g", "--from", "t0", "--weight", "km", "--undirected", status=1
    ).stderr
    expect(said.count("the file is damaged"), 1)


def files_by_shard(program):
    with closing(sqlite3.connect(program.folder / "g/catalog.db")) as catalog:
        parts = [json.loads(text) for (text,) in catalog.execute("SELECT part FROM parts")]
    files = {}
    for part in parts:
        if part["kind"] in ("out_edges", "in_edges"):
            names = {segment["file"] for segment in part["segments"].values()}
            files.setdefault(part["shard"], set()).update(name for name in names if name.endswith(".segment"))
    return files


def ranks_under(launcher):
    return [pid for pid in descendants(launcher) if read(pid, "comm") == "edgemill\n"]


def mapped_by(pid):
    return {line.rpartition("/")[2] for line in read(pid, "maps").splitlines()}


@contextmanager
def endless(mpi, program, is_ready, *words):
    """Gives the two ranks once they are at work. The run must then end in an error."""
    with subprocess.Popen(mpi.command(2, *words), cwd=program.folder, stderr=subprocess.DEVNULL) as launcher:
        try:
            deadline = time.monotonic() + 60
            while len(ranks := ranks_under(launcher.pid)) < 2 or not all(map(is_ready, ranks)):
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield sorted(ranks)
            assert launcher.wait(60) != 0
        finally:
            launcher.terminate()


@on("openmpi", "mpich")
def a_rank_opens_its_own_shard_and_its_loss_changes_nothing(mpi, program):
    write_roads(program, edges=600_000, shards=2)
    program.load()
    shards = files_by_shard(program)
    stored = lambda: {file: file.read_bytes() for file in program.folder.glob("g/**/*") if file.is_file()}  # noqa: E731
    before = stored()
    run = ("run", "pagerank", "g", "--iterations", "1000000000", "-o", "ranks.csv")
    with endless(mpi, program, lambda pid: mapped_by(pid) & (shards[0] | shards[1]), *run) as ranks:
        time.sleep(1)
        opened = [[shard for shard, files in shards.items() if files & mapped_by(pid)] for pid in ranks]
        expect(sorted(opened), [[0], [1]])
        os.kill(ranks[1], signal.SIGKILL)
    assert not (program.folder / "ranks.csv").exists()
    assert stored() == before

    write_roads(
        program,
        edges=600_100,
        shards=2,
        traversals=[{"name": "r", "algorithm": "pagerank", "iterations": 10**9}],
    )
    with endless(
        mpi, program, lambda pid: mapped_by(pid) & (shards[0] | shards[1]), "load", "job.yaml"
    ) as ranks:
        os.kill(ranks[1], signal.SIGKILL)
    expect(program.info("g")["version"], 1)
    program.run("verify", "g")


if __name__ == "__main__":
    # MPI libraries do not free what they start with.
    os.environ["LSAN_OPTIONS"] = "detect_leaks=0"
    brand, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory(prefix="edgemill-mpi-") as name:
        if brand == "namespaces":
            with namespaces(Path(name)) as hosts:
                sys.exit(SUITE.run(brand, hosts, Path(name), names, lambda _: None))
        sys.exit(
            SUITE.run(brand, Mpich() if brand == "mpich" else OpenMpi(), Path(name), names, lambda _: None)
        )
