"""Stores that a release wrote open whole, and can be loaded further. Their files must never change.

Each folder in released/format-N/ has a job, the input of three days, the store that the release made of the
first two, and what it printed for that store. `--write FOLDER` makes the last two, for a new format.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from program import Program, expect

RELEASED = Path(__file__).resolve().parent / "released"


def load_day(program, fixture, day, *flags):
    shutil.copy(fixture / "job.yaml", program.folder)
    shutil.copytree(fixture / "days" / str(day), program.folder / "in", dirs_exist_ok=True)
    program.run("load", "job.yaml", *flags, status=(0, 3))


def describe(program, version):
    lines = []

    def show(*words, columns=None):
        lines.append(f"version {version}: {' '.join(words)}")
        words = (words[0], "store", *words[1:]) if words[0] != "run" else (*words, "store")
        for row in program.rows(*words, "--at", str(version)):
            lines.append("  " + " | ".join(repr(row[column]) for column in columns or row))

    info = program.info("store", "--at", str(version))
    for kind in "vertices", "edges":
        for label in info[kind]:
            show("export", f"--{kind}", label)
    for name in info["traversals"]:
        show("result", name)
        show("result", name, "--changes")
    show("rejects", columns=["version", "mapping", "path", "line", "text"])
    show("run", "triangles", "--top", "3")
    program.run("verify", "store", "--at", str(version))
    return lines


def describe_all(program):
    return [line for row in program.rows("history", "store") for line in describe(program, row["version"])]


def load_afresh(fixture, folder):
    program = Program(folder)
    for day in 1, 2:
        load_day(program, fixture, day)
    return program


def check(fixture, folder):
    released = Program(folder / "released")
    shutil.copytree(fixture / "store", released.folder / "store")
    expect(describe_all(released), (fixture / "expected.txt").read_text(encoding="utf-8").splitlines())

    version = released.info("store")["version"]
    load_day(released, fixture, 2)
    expect(released.info("store")["version"], version)

    fresh = load_afresh(fixture, folder / "fresh")
    for program in released, fresh:
        load_day(program, fixture, 3, "--retry-rejects")
    latest = released.info("store")["version"]
    assert latest > version
    expect(describe_all(released), describe_all(fresh))
    released.run("compact", "store", "--keep", "1")
    expect(describe(released, latest), describe(fresh, latest))


def write(fixture, folder):
    program = load_afresh(fixture, folder / "fresh")
    shutil.copytree(program.folder / "store", fixture / "store")
    (fixture / "expected.txt").write_text("\n".join(describe_all(program)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    writes = sys.argv[1:2] == ["--write"]
    fixtures = [Path(sys.argv[2])] if writes else sorted(RELEASED.glob("format-*/*"))
    assert fixtures
    for each in fixtures:
        with tempfile.TemporaryDirectory(prefix="edgemill-released-") as name:
            (write if writes else check)(each, Path(name))
