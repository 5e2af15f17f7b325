"""A job that a release was loading into a server goes on where it stopped. Its files must never change.

Each released/server-N/ has a job, the input of two days, and the state and the server's contents that the
release left after the first. A run that finds no state writes those two, for a new format.
"""

import json
import shutil
from pathlib import Path

from graph_servers import TESTS, Neo4j
from program import Program, expect

from .support import expect_same, on, stored


def load_day(program: Program, fixture: Path, day: int, *flags: str) -> None:
    shutil.copy(fixture / "job.yaml", program.folder)
    shutil.copytree(fixture / "days" / str(day), program.folder / "in", dirs_exist_ok=True)
    program.load(*flags)


def write(server: Neo4j, program: Program, fixture: Path) -> None:
    load_day(program, fixture, 1, "--into", server.url(), "--state", "state")
    shutil.copytree(program.folder / "state", fixture / "state")
    contents = {
        "vertices": server.cypher("MATCH (n:person) RETURN properties(n)"),
        "edges": server.cypher("MATCH (a)-[e]->(b) RETURN type(e), a._id, b._id, properties(e)"),
    }
    (fixture / "server.json").write_text(json.dumps(contents) + "\n")


def restore(server: Neo4j, fixture: Path) -> None:
    server.clear()
    contents = json.loads((fixture / "server.json").read_text())
    server.cypher("UNWIND $rows AS row CREATE (n:person) SET n = row[0]", rows=contents["vertices"])
    server.cypher(
        "UNWIND $rows AS row MATCH (a {_id: row[1]}), (b {_id: row[2]}) "
        "CREATE (a)-[e:$(row[0])]->(b) SET e = row[3]",
        rows=contents["edges"],
    )


@on("neo4j")
def released_states(server: Neo4j, program: Program) -> None:
    fixtures = sorted(TESTS.glob("released/server-*"))
    assert fixtures
    for fixture in fixtures:
        job = Program(program.folder / fixture.name)
        if not (fixture / "state").exists():
            write(server, job, fixture)
            raise AssertionError(f"{fixture} had no state; commit what was written")
        restore(server, fixture)
        shutil.copytree(fixture / "state", job.folder / f"job.127-0-0-1-{server.port}.state")
        for day in 1, 2:
            load_day(job, fixture, day, "--into", "job.graph")
            load_day(job, fixture, day, "--into", server.url())
            expect_same(server.contents(), stored(job, "job.graph"))
        # Only keys in the release's range let a reload find the edges that it must first delete.
        job.write("job.yaml", (fixture / "job.yaml").read_text().replace(", update: {amount: sum}", ""))
        job.load("--into", server.url(), "--reload")
        expect(server.cypher("MATCH ()-[e:calls]->() RETURN count(e)"), [(5,)])
