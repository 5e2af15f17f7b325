"""A server as a source, and its schema."""

from console_server import Console
from graph_servers import GraphServer
from loopback import Relay
from program import Program, expect

from .support import end, expect_same, on, stored, write_job, write_lines, write_varied_graph


@on()
def round_trip(server: GraphServer, program: Program) -> None:
    write_varied_graph(program)
    program.load("--into", "job.graph")
    program.run("init", "job.graph", "-o", "there.yaml")
    program.load("--into", server.url(), job="there.yaml")
    expect_same(server.contents(), stored(program, "job.graph"))
    for form in "yaml", "xml":
        assert "not sampled" in program.run("scan", server.url(), "-o", f"schema.{form}").stderr
        program.run("init", "--schema", f"schema.{form}", "-o", f"{form}.yaml")
        program.load(job=f"{form}.yaml")
        expect_same(stored(program, f"{form}.graph"), stored(program, "job.graph"))
    expect(program.load(job="xml.yaml")["version"], 1)
    with Console(program.folder, program.environment) as console:
        console.call("POST /api/job/draft", path="console.yaml", sources=[server.url()])
        console.call("POST /api/runs", job="console.yaml")
        expect(console.finish()["problems"], [])
    expect_same(stored(program, "console.graph"), stored(program, "job.graph"))


@on()
def cut_connections(server: GraphServer, program: Program) -> None:
    write_lines(
        program, "rows.jsonl", ({"id": n, "note": f"{n * 2654435761 % 2**32:x}" * 4} for n in range(20_000))
    )
    loops = {"label": "e", "source": "rows", "from": end("t", "id"), "to": end("t", "id"), "properties": {}}
    write_job(program, [{"label": "t", "source": "rows", "id": "id", "id_type": "int64"}], [loops])
    program.load("--into", server.url())
    program.load("--into", "job.graph")
    relay = Relay(server.port, 900_000 if server.url().startswith("neo4j") else 250_000, 2)
    program.run("init", server.url(), "-o", "back.yaml")
    program.write(
        "back.yaml", (program.folder / "back.yaml").read_text().replace(str(server.port), str(relay.port))
    )
    expect(program.load(job="back.yaml")["read"], 2 * 20_000)
    expect(relay.cuts, 2)
    expect_same(stored(program, "back.graph"), stored(program, "job.graph"))
