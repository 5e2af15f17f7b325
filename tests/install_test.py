"""Installs a copy of the project in every way, deletes the copy, and uses each installation."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from databases import BRANDS
from program import ENVIRONMENT, expect
from run_case import PROJECT

PLAIN = {"PATH": "/usr/bin:/bin"} | ENVIRONMENT
OWN_PROJECT = """cmake_minimum_required(VERSION 3.28)
project(own CXX)
find_package(edgemill 0.1 REQUIRED)
add_executable(count count.cc)
target_link_libraries(count edgemill::edgemill edgemill::arrow)
"""
OWN_PROGRAM = """#include <arrow/table.h>
#include <edgemill/graph.h>
#include <iostream>
int main() { std::cout << edgemill::Graph("prefix").vertices("airport")->ToTable().ValueOrDie()->num_rows(); }
"""
FARES = "_label,_id,value\nairport,GOH,687.9\n"


def call(*command, folder, environment=None):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def build_elsewhere(folder):
    checkout = folder / "checkout"
    for name in call("git", "ls-files", "-co", "--exclude-standard", folder=PROJECT).splitlines():
        if (PROJECT / name).exists():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, checkout / name)
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"],
    ):
        call("git", *words, folder=checkout)
    # As a user's shell has it, with none of this checkout's tools.
    shell = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("CXX", "MAKE", "BUILD", "CCACHE_BASE"))
    }
    shell["PATH"] = ":".join(
        entry for entry in shell["PATH"].split(":") if not entry.startswith(f"{PROJECT}/")
    )
    call("make", "package", f"PYTHON={os.environ['PYTHON']}", folder=checkout, environment=shell)
    call("make", "install", f"PREFIX={folder / 'prefix'}", folder=checkout, environment=shell)
    (archive,) = (checkout / "dist").glob("edgemill-*-linux-*.tar.gz")
    shutil.unpack_archive(archive, folder / "unpacked", filter="data")
    next((folder / "unpacked").iterdir()).rename(folder / "the archive")
    (wheel,) = (checkout / "dist").glob("*.whl")
    for name, words in {"wheel": ["--no-index", wheel], "git": [f"git+file://{checkout}"]}.items():
        call(os.environ["PYTHON"], "-m", "venv", name, folder=folder)
        call(folder / name / "bin/pip", "install", *words, folder=folder, environment=shell)
    shutil.rmtree(checkout)


def check_program(prefix, work, database):
    def edgemill(*words):
        return call(prefix / "bin/edgemill", *words, folder=work, environment=PLAIN | {"HOME": str(work)})

    edgemill("load", "flights/job.yaml", "--into", prefix.name)
    expect(edgemill("run", "sssp", prefix.name, "--from", "BGO", "--weight", "fare", "--top", "1"), FARES)
    expect(edgemill("run", "./cheapest.so", prefix.name, "--from", "BGO", "--top", "1"), FARES)
    # Logging in to MySQL takes a plug-in.
    assert "label: town" in edgemill("init", database.url(), "-o", "-")


def check_python(prefix, work):
    code = f"""import edgemill
report = edgemill.load("flights/job.yaml", into="python-{prefix.name}")
print(*(row["_id"] for row in edgemill.run("sssp", report.graph, start="BGO", weight="fare", top=1)))
print(sum("{PROJECT}" in line for line in open("/proc/self/maps")))"""
    expect(call(prefix / "bin/python", "-c", code, folder=work, environment=PLAIN), "GOH\n0\n")


def build_examples(prefix, work):
    """With the system's compiler."""
    (work / "own").mkdir()
    (work / "own/CMakeLists.txt").write_text(OWN_PROJECT)
    (work / "own/count.cc").write_text(OWN_PROGRAM)
    examples = prefix / "share/doc/edgemill/examples"
    for source in examples / "traversal", examples / "crawl", work / "own":
        name = source.name
        cmake = shutil.which("cmake")
        call(cmake, "-S", source, "-B", name, f"-DCMAKE_PREFIX_PATH={prefix}", folder=work, environment=PLAIN)
        call(cmake, "--build", name, folder=work, environment=PLAIN)
    expect(call("traversal/degrees", folder=work, environment=PLAIN), "Oslo 0\nBergen 2\nVoss 0\n")
    shutil.copy(work / "traversal/cheapest.so", work)


def main(folder):
    build_elsewhere(folder)
    work, archive = folder / "work", folder / "the archive"
    shutil.copytree(archive / "share/doc/edgemill/examples/flights", work / "flights")
    build_examples(archive, work)
    with BRANDS["mysql"](folder) as database:
        database.use("atlas")
        database.sql("CREATE TABLE town (id INT PRIMARY KEY)")
        for name in "the archive", "prefix", "wheel", "git":
            check_program(folder / name, work, database)
    for name in "wheel", "git":
        check_python(folder / name, work)

    expect(call("own/count", folder=work, environment=PLAIN), "8")
    query = "SELECT edgemill_attach('graph=prefix'); SELECT count(*) FROM airport"
    client = [
        PROJECT / ".env-servers/bin/sqlite3",
        "-cmd",
        f".load '{archive}/lib/edgemill/edgemill_sqlite'",
        ":memory:",
        query,
    ]
    expect(call(*client, folder=work, environment=PLAIN).split()[-1], "8")
    for name in (
        "share/bash-completion/completions/edgemill",
        "share/doc/edgemill/licences/libarrow/LICENSE.txt",
    ):
        assert (archive / name).stat().st_size > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-install-") as name:
        main(Path(name))
