"""Each load of a server is compared with the same load of a folder."""

import json
import random
import sys

from databases import BRANDS, PASSWORD
from graph_servers import GraphServer
from loopback import free_ports
from program import Program, expect
from run_case import PROJECT
from sakila_test import SAKILA, fill, read_schema

from .support import (
    LABEL,
    end,
    expect_same,
    load_both,
    on,
    stored,
    write_job,
    write_lines,
    write_varied_graph,
)

PEOPLE = {"label": "person", "source": "people", "id": "id", "id_type": "int64"}
KNOWS = {"label": "knows", "source": "links", "from": end("person", "a"), "to": end("person", "b")}


@on()
def varied_graph(server: GraphServer, program: Program) -> None:
    write_varied_graph(program)
    load_both(server, program)
    expect(load_both(server, program)["read"], 0)
    load_both(server, program, "--reload")
    with (program.folder / "pairs.jsonl").open("a") as more:
        more.write('{"n": 0, "id": "007", "w": 0}\n')
    expect(load_both(server, program)["read"], 5)
    write_lines(program, "gone.jsonl", [{"id": 'a:b!c>/"d'}])
    write_job(program, [{"label": LABEL, "source": "gone", "id": "id", "mode": "delete"}], [])
    load_both(server, program)


@on()
def missing_ends(server: GraphServer, program: Program) -> None:
    write_lines(program, "people.jsonl", ({"id": n, "name": str(n)} for n in range(50)))
    write_lines(program, "links.jsonl", ({"a": n % 60, "b": n * 7 % 55} for n in range(1500)))
    creating = KNOWS | {"label": "visits", "to": end("place", "b")}
    write_job(program, [PEOPLE], [KNOWS, creating], max_rejects="unlimited")
    assert load_both(server, program, status=3)["rejected"] > 500
    write_lines(program, "people.jsonl", ({"id": n, "name": str(n)} for n in range(60)))
    load_both(server, program, "--retry-rejects")


@on()
def mirror_and_delete(server: GraphServer, program: Program) -> None:
    dice = random.Random(6)
    mirror = {"mode": "mirror"}
    write_job(
        program,
        [PEOPLE | mirror],
        [KNOWS | mirror, KNOWS | mirror | {"label": "rates", "key": ["w"], "properties": {"w": "int64"}}],
    )
    for _ in range(3):
        people = dice.sample(range(16), 12)
        write_lines(
            program, "people.jsonl", ({"id": n, "name": dice.choice(["a", "b", None])} for n in people)
        )
        write_lines(
            program,
            "links.jsonl",
            ({"a": dice.choice(people), "b": min(people), "w": dice.randrange(3)} for _ in range(60)),
        )
        load_both(server, program)
    write_lines(program, "gone.jsonl", [{"id": max(people)}, {"id": 99}])
    write_lines(program, "cut.jsonl", ({"a": n, "b": min(people)} for n in people[:5]))
    write_job(
        program,
        [PEOPLE | {"source": "gone", "mode": "delete"}],
        [KNOWS | {"source": "cut", "mode": "delete"}],
    )
    assert load_both(server, program)["deleted"] > 1


@on()
def two_jobs(server: GraphServer, program: Program) -> None:
    write_lines(program, "links.jsonl", [{"a": 1, "b": 2}])
    write_job(program, [], [KNOWS | {"missing_vertex": "create"}])
    program.write("other.yaml", (program.folder / "job.yaml").read_text())
    for job, *words in ["job.yaml"], ["other.yaml"], ["job.yaml", "--reload"]:
        program.load("--into", server.url(), *words, job=job)
    expect(len(server.contents()["edges knows"]), 2)
    usual = (
        server.url() + "/neo4j"
        if server.url().startswith("neo4j")
        else server.url()[:-9] + "DEFAULT/hugegraph"
    )
    expect(program.load("--into", usual)["read"], 0)


@on()
def updates(server: GraphServer, program: Program) -> None:
    dice = random.Random(7)
    kinds = {
        "total": ("int64", "sum"),
        "low": ("float64", "min"),
        "high": ("int32", "max"),
        "known": ("int64", "coalesce"),
        "latest": ("int64", "last"),
    }
    how = {
        "properties": {name: kind for name, (kind, _) in kinds.items()} | {"seen": "list<string>"},
        "update": {name: update for name, (_, update) in kinds.items()} | {"seen": "append"},
    }
    other = PEOPLE | {"source": "names", "properties": {"name": "string"}}
    write_lines(program, "names.jsonl", ({"id": n, "name": f"n{n}"} for n in range(9)))
    write_job(
        program,
        [other, PEOPLE | how],
        [KNOWS | how | {"source": "people", "from": end("person", "id"), "key": []}],
    )
    for _ in range(2):
        rows = (
            {"id": dice.randrange(9), "b": dice.randrange(9), "seen": [str(n)]}
            | {name: dice.choice([None, n, -n]) for name in kinds}
            for n in range(1200)
        )
        with (program.folder / "people.jsonl").open("a") as more:
            more.writelines(json.dumps(row) + "\n" for row in rows)
        load_both(server, program)
    assert "twice" in program.run("load", "job.yaml", "--into", server.url(), "--reload", status=2).stderr


@on()
def refusals(server: GraphServer, program: Program) -> None:
    write_lines(program, "people.jsonl", [{"id": 1, "pay": "1.5"}])
    write_job(program, [PEOPLE | {"properties": {"pay": "decimal(5,2)"}, "update": {"pay": "sum"}}], [])
    assert "cannot update" in program.run("check", "job.yaml", "--into", server.url(), status=2).stderr
    write_job(program, [PEOPLE], [], client={"password": PASSWORD + "!"})
    assert "check the user" in program.run("load", "job.yaml", "--into", server.url(), status=1).stderr
    write_job(program, [PEOPLE], [])
    assert (
        "is running"
        in program.run("load", "job.yaml", "--into", server.url(free_ports(1)[0]), status=1).stderr
    )
    expect(server.contents(), {})


@on()
def sakila(server: GraphServer, program: Program) -> None:
    if not SAKILA.exists():
        print("skipped: there is no Sakila data", file=sys.stderr)
        return
    with BRANDS["sqlite"](program.folder) as database:
        database.use("sakila")
        fill(database, read_schema())
        program.write("job.yaml", (PROJECT / "examples/trade/job.yaml").read_text())
        load_both(server, program, "--set", f"DATABASE={database.url()}")
    program.run("init", server.url(), "-o", "back.yaml")
    program.load(job="back.yaml")
    expect_same(stored(program, "back.graph"), stored(program, "job.graph"))
