"""TLS, queries, DataX's writer and the offline importer."""

from databases import PASSWORD
from graph_servers import Neo4j
from program import Program, expect

from .support import end, expect_same, on, stored, write_job, write_lines, write_varied_graph


@on("neo4j")
def tls_and_databases(server: Neo4j, program: Program) -> None:
    write_lines(program, "rows.jsonl", [{"id": "a"}])
    write_job(program, [{"label": "t", "source": "rows", "id": "id"}], [])
    place = f"127.0.0.1:{server.port}"
    assert "sslrootcert" in program.run("load", "job.yaml", "--into", f"bolt+s://{place}", status=1).stderr
    assert "other" in program.run("load", "job.yaml", "--into", f"neo4j://{place}/other", status=1).stderr
    for url in (
        f"neo4j+s://neo4j:{PASSWORD}@{place}/neo4j?sslrootcert={server.certificate}",
        f"bolt+ssc://{place}",
    ):
        expect(program.load("--into", url, "--reload")["loaded"], 1)
    expect(server.contents(), {"vertices t": ['{"_id": "a"}']})
    assert not any(
        PASSWORD.encode() in file.read_bytes() for file in program.folder.rglob("*") if file.is_file()
    )


@on("neo4j")
def queries(server: Neo4j, program: Program) -> None:
    server.cypher(
        "CREATE (:P {name: 'a', born: date('2000-01-02'), rare: 1})-[:R {w: 1.5}]->(:P:Q {name: 'b'})"
    )

    def rows(query: str, status: int = 0) -> list[object]:
        job = {
            "sources": {"q": {"url": server.url(), "query": query}},
            "tables": [{"source": "q", "into": "-", "format": "csv"}],
        }
        program.write("job.yaml", job)
        return list(program.run("load", "job.yaml", status=status).stdout.splitlines())

    expect(rows("MATCH (n:P) RETURN n {.name, .born} ORDER BY n.name"), ["name,born", "a,2000-01-02", "b,"])
    expect(
        rows("MATCH (a)-[r]->(b) RETURN type(r) AS t, [a.name, b.name] AS names, r.w AS w"),
        ["t,names,w", 'R,"[""a"",""b""]",1.5'],
    )
    expect(str(rows("MATCH (n:Q) RETURN n")[0]), "_element_id,_labels,name")
    rows("MATCH (n) DETACH DELETE n RETURN 1", status=2)
    expect(server.cypher("MATCH (n) RETURN count(n)"), [(2,)])
    scanned = program.run("scan", server.url(), "--sample", "1")
    assert "sampled: true" in scanned.stdout and "several labels" in scanned.stderr


@on("neo4j")
def own_id_property(server: Neo4j, program: Program) -> None:
    server.cypher("CREATE (:P {code: 1, old: true})")
    write_lines(program, "rows.jsonl", [{"a": 1, "b": 2}, {"a": 1, "b": 1}])
    edges = {"label": "R", "source": "rows", "from": end("P", "a"), "to": end("P", "b")}
    write_job(program, [], [edges])
    assert "id_property" in program.run("check", "job.yaml", "--into", server.url()).stderr
    write_job(program, [], [edges], client={"id_property": "code"})
    expect(program.load("--into", server.url(), status=3)["rejected"], 1)
    expect(server.cypher("MATCH (a)-->(b) RETURN a.old, b.code"), [(True, 1)])


@on("neo4j")
def last_edge_goes(server: Neo4j, program: Program) -> None:
    server.cypher("CREATE (:P)-[:R {w: 1}]->(:P)")
    program.run("init", server.url())
    program.load()
    server.cypher("MATCH ()-[r]->() DELETE r")
    program.load("--allow-deletes")
    expect(program.info()["edges"], {"R": 0})


@on("neo4j")
def datax(server: Neo4j, program: Program) -> None:
    program.write("rows.txt", '1|a|2024-02-29|08:15:00|2024-02-29 08:15:00|1,2|{"k": 1.5}|true\nx|b||||||\n')
    kinds = {
        "id": "LONG",
        "name": "string",
        "day": "LOCAL_DATE",
        "time": "LOCAL_TIME",
        "at": "LOCAL_DATE_TIME",
        "list": "INT_ARRAY",
        "map": "MAP",
        "flag": "BOOLEAN",
    }
    reader = {
        "name": "txtfilereader",
        "parameter": {"path": ["rows.txt"], "fieldDelimiter": "|", "column": ["*"]},
    }
    cypher = "UNWIND $rows AS r MERGE (n:N {id: r.id}) SET n += r {.*, map: null}, n += r.map"
    settings = {
        "uri": server.url(),
        "username": "neo4j",
        "password": "${pw}",
        "cypher": cypher,
        "batchDataVariableName": "rows",
        "properties": [{"name": name, "type": kind} for name, kind in kinds.items()],
    }
    program.write(
        "job.json",
        {"job": {"content": [{"reader": reader, "writer": {"name": "neo4jwriter", "parameter": settings}}]}},
    )
    program.run("datax", "job.json", "-p", f"-Dpw={PASSWORD}", "--emit-job")
    program.run("datax", "job.json", "-p", f"-Dpw={PASSWORD}", status=3)
    expected = "{id: 1, name: 'a', day: date('2024-02-29'), time: localtime('08:15'), "
    expected += "at: localdatetime('2024-02-29T08:15'), list: [1, 2], k: 1.5, flag: true}"
    expect(server.cypher("MATCH (n) RETURN properties(n)"), server.cypher(f"RETURN {expected}"))


@on("neo4j")
def offline_import(server: Neo4j, program: Program) -> None:
    write_varied_graph(program)
    program.load("--into", "job.graph")
    program.run("export", "job.graph", "--format", "neo4j-admin", "-o", "import")
    fresh = Neo4j(program.folder)
    fresh.admin("database", "import", "full", "neo4j", "@import.args", cwd=program.folder / "import")
    with fresh:
        expect_same(fresh.contents(), stored(program, "job.graph"))
