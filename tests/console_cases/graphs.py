"""Looking at a graph, against the rows that it was loaded from and against the command line."""

import random
from collections import Counter

from program import expect

from .support import JOB, SUITE, CheckedConsole, records, said, write_roads

GRAPH = {"graph": "job.graph"}


@SUITE.on("api")
def neighbours_are_capped_and_paged(_, program):
    dice = random.Random(9)
    ids = [str(2**62 + i) for i in range(200)]
    edges = {
        label: [(dice.choice(ids[:3]), dice.choice(ids)) for _ in range(count)]
        for label, count in {"many": 900, "few": 12}.items()
    }
    end = {"label": "n", "id_type": "int64"}
    for label, pairs in edges.items():
        program.write(
            f"{label}.csv", "a,b,place\n" + "".join(f"{a},{b},{i}\n" for i, (a, b) in enumerate(pairs))
        )
    program.write(
        "job.yaml",
        {
            "into": "job.graph",
            "sources": {label: f"{label}.csv" for label in edges},
            "edges": [
                {"label": label, "source": label, "from": end | {"id": "a"}, "to": end | {"id": "b"}}
                for label in edges
            ],
        },
    )
    program.load()
    hub = GRAPH | {"label": "n", "id": ids[0]}
    expected = {(label, "out"): [b for a, b in pairs if a == ids[0]] for label, pairs in edges.items()}
    expected |= {(label, "in"): [a for a, b in pairs if b == ids[0]] for label, pairs in edges.items()}
    with CheckedConsole(program) as console:
        first = console.call("GET /api/graph/neighbours", **hub, limit=30)
        assert first["is_capped"]
        expect(sum(len(group["vertices"]) for group in first["groups"]), 30)
        expect(
            {(group["edge"], group["direction"]): group["edges"] for group in first["groups"]},
            {key: len(ends) for key, ends in expected.items() if ends},
        )
        for group in first["groups"]:
            assert group["edge"] == "many" or group["next_offset"] == group["edges"]
            reached = group["vertices"]
            while group["next_offset"] < group["edges"]:
                place = {
                    "edge": group["edge"],
                    "direction": group["direction"],
                    "offset": group["next_offset"],
                }
                (group,) = console.call("GET /api/graph/neighbours", **hub, **place)["groups"]
                reached += group["vertices"]
            expect(
                sorted(vertex["id"] for vertex in reached),
                sorted(set(expected[group["edge"], group["direction"]])),
            )

        some = console.call(
            "POST /api/graph/subgraph",
            **GRAPH,
            vertices=[{"label": "n", "id": id_} for id_ in [*ids[:20], "7", ids[0]]],
        )
        shown = [vertex["id"] for vertex in some["vertices"]]
        links = {
            (link["label"], shown[link["from"]], shown[link["to"]]): link["edges"] for link in some["links"]
        }
        expect(
            links, Counter((label, a, b) for label, pairs in edges.items() for a, b in pairs if b in ids[:20])
        )

        label, a, b = max(links, key=links.get)
        between = console.call(
            "GET /api/graph/edges", **GRAPH, edge=label, from_label="n", from_id=a, to_label="n", to_id=b
        )
        expect(
            [int(edge[0]["value"]) for edge in between["edges"]],
            [i for i, pair in enumerate(edges[label]) if pair == (a, b)],
        )


@SUITE.on("api")
def vertices_are_found_at_any_version(_, program):
    write_roads(program)
    program.load(status=3)
    with (program.folder / "towns.csv").open("a") as towns:
        towns.write("Nye Oslo,12\n")
    program.load()
    with CheckedConsole(program) as console:

        def find(words, **more):
            return [
                vertex["id"]
                for vertex in console.call("GET /api/graph/vertices", **GRAPH, q=words, **more)["vertices"]
            ]

        expect(
            [find("oslo"), find("oslo", at=1), find("town:Voss"), find("OSLO nye"), find("(")],
            [["Oslo", "Nye Oslo"], ["Oslo"], ["Voss"], ["Nye Oslo"], []],
        )
        (voss,) = console.call("GET /api/graph/vertices", **GRAPH, q="Voss")["vertices"]
        expect(voss["properties"], [{"name": "people", "value": None}])
        assert "version 1 has no" in said(
            console.call("GET /api/graph/neighbours", 400, **GRAPH, at=1, label="town", id="Nye Oslo")
        )
        expect(console.call("GET /api/graph", **GRAPH), program.info())


@SUITE.on("api")
def algorithms_and_sql_answer_as_the_commands_do(_, program):
    write_roads(program)
    program.write(
        "job.yaml",
        JOB.replace("roads.csv}", "roads.csv, null_values: [n/a]}")
        + "traversals: [{name: hops, algorithm: bfs, from: Oslo}]",
    )
    program.load(status=3)
    with CheckedConsole(program) as console:
        ranks = {
            row["_id"]: row["value"]
            for row in program.rows("run", "pagerank", "job.graph", "--where", "km > 400")
        }
        for town in ranks:
            answer = console.call(
                "POST /api/graph/run",
                **GRAPH,
                algorithm="pagerank",
                where="km > 400",
                limit=1,
                vertices=[{"label": "town", "id": town}],
            )
            expect([(each["id"], float(each["value"])) for each in answer["values"]], [(town, ranks[town])])
            expect(
                ([row["_id"] for row in records(answer["table"])], answer["table"]["has_more"]),
                (["Bergen"], True),
            )

        def column(name, **question):
            return [
                row[name]
                for row in records(console.call("POST /api/graph/run", **GRAPH, **question)["table"])
            ]

        expect(column("_id", algorithm="path", to="Voss", **{"from": ["Oslo"]}), ["Oslo", "Bergen", "Voss"])
        expect(column("ring", algorithm="cycles"), ['["town:Oslo","town:Bergen","town:Voss"]'])
        expect(column("value", traversal="hops"), ["2", "1", "0"])
        assert "--from" in said(console.call("POST /api/graph/run", 400, **GRAPH, algorithm="bfs"))

        joined = "CREATE TEMP VIEW v AS SELECT * FROM sources.towns;"
        joined += "SELECT name, km FROM v JOIN road ON _to = name ORDER BY 1"
        expect(
            console.call("POST /api/sql", **GRAPH, job="job.yaml", query=joined)["table"]["rows"],
            [["Bergen", "463"], ["Oslo", "360"], ["Voss", None]],
        )
        endless = console.call(
            "POST /api/sql",
            query="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n",
        )["table"]
        expect((len(endless["rows"]), endless["has_more"]), (1000, True))
