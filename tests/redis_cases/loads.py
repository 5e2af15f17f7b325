"""Redis tables as sources of a job, and `init`."""

from program import Program, expect
from redis_servers import Server

from .support import fill, load_sample, on, query

JOB = """
into: job.graph
max_rejects: 50%
sources:
  people: {catalog: redis.properties, table: person}
  knows: {catalog: redis.properties, table: graph.knows}
  sensors: {catalog: redis.properties, table: sensor}
vertices:
  - {label: person, source: people, id: _key, mode: mirror}
  - {label: sensor, source: sensors, id: redis_key, properties: {bytes: {column: _value, type: blob}}}
edges:
  - label: knows
    source: knows
    from: {label: person, id: a}
    to: {label: person, id: b}
    key: []
    properties: {weight: float32, since: timestamp}
    rules: |
      if (record.src == null) skip();
      record.a = 'person:' + record.src;
      record.b = 'person:' + record.dst;
"""


@on("redis7", "cluster")
def sample_as_graph(server: Server, program: Program) -> None:
    load_sample(server, program)
    program.write("job.yaml", JOB)
    report = program.load(status=3)
    expect([report[count] for count in ("read", "loaded", "rejected", "skipped")], [30, 27, 2, 1])
    rejects = {row["path"]: row for row in program.rows("rejects", "job.graph")}
    expect(rejects["default.person, key person:9"]["text"], '{"id":9,"name":"cut off')
    assert '"w":"heavy"' in rejects["graph.knows, key graph:knows:9"]["text"]
    ada = program.vertices("person")["person:1"]
    expect(list(ada), ["_id", "redis_key", "id", "name", "active", "score", "city", "tags", "born", "seen"])
    expect(ada["seen"], "2023-11-14T22:13:20Z")
    expect(program.vertices("sensor")["sensor:10"]["bytes"], "AAoAAADIAWNlbGxhcg==")
    both = "SELECT p.name, e.weight FROM edges.knows e JOIN default.person p ON p._key = e._to"
    both += " WHERE e._from = 'person:1'"
    expect(sorted(query(program, both, "--graph", "job.graph")), [("Zoë Müller", 0.5), ("李小龙", 1)])

    fill(server, [("person:9", {"id": 9}), ("person:1", "{broken")])
    server.client.hset("graph:knows:9", "w", 2)
    server.client.delete("person:é*[1]")
    expect(program.load(status=3)["deleted"], 1)
    expect(sorted(program.vertices("person")), [f"person:{n}" for n in range(1, 10)])
    expect([row["path"] for row in program.rows("rejects", "job.graph")], ["default.person, key person:1"])


@on("redis6", "cluster")
def init(server: Server, program: Program) -> None:
    user = {"zip": "007", "Home Town": {"name": "Oslo"}, "joined": "2020-01-02", "tags": ["a"], "score": 1.5}
    fill(server, ((f"user:{n}", {"id": n} | user) for n in range(30)))
    fill(server, [("Token:abc", "plain"), ("lonely", "x")])
    for n in range(60):
        order = {"user_id": n % 30, "paid": "true", "code": f"0{n}", "at": "2024-03-01T10:00:00+01:00"}
        server.client.hset(f"shop:order:{n}", mapping=order)
    server.client.rpush("queue:1", "x")
    url = f"redis://127.0.0.1:{server.port}"
    notes = program.run("init", url).stderr
    assert 'such as "lonely"' in notes and "a list cannot be a row" in notes
    expect(query(program, "SHOW TABLES"), [("default.token",), ("default.user",), ("shop.order",)])
    expect(
        query(program, "SELECT * FROM user WHERE id = 3"),
        [("user:3", 3, "007", "Oslo", "2020-01-02", '["a"]', 1.5)],
    )
    expect(
        query(
            program, "SELECT user_id, paid, code, at FROM shop.\"order\" WHERE redis_key = 'shop:order:31'"
        ),
        [(1, True, "031", "2024-03-01T09:00:00Z")],
    )
    program.load()
    info = program.info()
    expect((info["vertices"], list(info["edges"].values())), ({"order": 60, "user": 30, "token": 1}, [60]))
    assert "the file exists" in program.run("init", url, "-o", "second.yaml", status=2).stderr
