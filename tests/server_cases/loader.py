"""HugeGraph-Loader's files, against their worked results and against the original."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from databases import BRANDS, PASSWORD, USER, call
from graph_servers import TESTS, HugeGraph
from program import Program, expect

from .support import on

FILES = ["-f", "struct.json", "-s", "schema.groovy"]


def copy_example(program: Program, name: str) -> None:
    shutil.copytree(TESTS / "hugegraph-loader/examples" / name, program.folder, dirs_exist_ok=True)


def by_id(elements: list[Any]) -> dict[Any, Any]:
    def in_order(properties: dict[str, Any]) -> dict[str, Any]:
        return {name: sorted(value) if name == "crops" else value for name, value in properties.items()}

    return {
        each["id"]: (each["label"], each.get("outV"), each.get("inV"), in_order(each["properties"]))
        for each in elements
    }


def graph_of(server: HugeGraph) -> dict[Any, Any]:
    return by_id(server.elements(lambda time: round(time.timestamp() * 1000)))


def counts_in(summary: str) -> list[int]:
    """Successes and failures of reading, then of parsing and inserting vertices, then edges."""
    return list(map(int, re.findall(r"^    \w+ \w+ (?:success|failure) *: (\d+)", summary, re.M)))


def run(server: HugeGraph, program: Program, *words: str, status: int = 0) -> list[int]:
    return counts_in(program.run("hugegraph-loader", *server.flags(), *FILES, *words, status=status).stdout)


def compare_with_original(
    server: HugeGraph, program: Program, *words: str, status: int = 0
) -> dict[Any, Any]:
    server.clear()
    counts = counts_in(call([*server.original_loader(), *FILES, *words], cwd=program.folder))
    graph = graph_of(server)
    own_counts = run(server, program, "--clear-all-data", "true", *words, status=status)
    own = graph_of(server)
    expect(
        {name: own[name] for name in own if own[name] != graph.get(name)},
        {name: graph[name] for name in graph if graph[name] != own.get(name)},
    )
    expect(own_counts, counts)
    return graph


def expected_graph(program: Program) -> dict[Any, Any]:
    return by_id(
        [
            json.loads(line)
            for line in re.findall(r'^\{"id".*', (program.folder / "expected.md").read_text(), re.M)
        ]
    )


@on("hugegraph")
def loader_version_1(server: HugeGraph, program: Program) -> None:
    copy_example(program, "v1")
    expect(compare_with_original(server, program), expected_graph(program))
    link = program.folder / "hugegraph-loader.sh"
    link.symlink_to(str(shutil.which("edgemill")))
    server.clear()
    summary = call([link, *server.flags(), *FILES, "-f", "struct-old-keys.json"], cwd=program.folder)
    expect(counts_in(summary), [17, 0, 8, 0, 8, 0, 7, 0, 7, 0])
    expect(graph_of(server), expected_graph(program))
    compare_with_original(server, program, "--check-vertex", "true", status=3)
    assert '"GONE"' in (program.folder / "struct/failure-data/3.error").read_text().splitlines()[1]


@on("hugegraph")
def loader_version_2(server: HugeGraph, program: Program) -> None:
    copy_example(program, "v2")
    expect(compare_with_original(server, program), expected_graph(program))
    expect(run(server, program, "--incremental-mode", "true"), [0] * 10)
    expect(run(server, program, "--dry-run", "true"), [12, 0, 15, 0, 0, 0, 9, 0, 0, 0])
    program.write("job.yaml", program.run("hugegraph-loader", *server.flags(), *FILES, "--emit-job").stdout)
    program.load("--set", f"PASSWORD={PASSWORD}")
    expect(graph_of(server)["5:pear"][3]["total"], 30)
    run(server, program)
    expect(graph_of(server)["5:pear"][3]["total"], 45)


SCHEMA = """
schema.propertyKey('name').asText().ifNotExist().create()
schema.propertyKey('age').asInt().ifNotExist().create()
schema.vertexLabel('a').properties('name', 'age').primaryKeys('name').nullableKeys('age')
      .ifNotExist().create()
schema.vertexLabel('b').properties('name', 'age').primaryKeys('name').ifNotExist().create()
"""


@on("hugegraph")
def loader_modes(server: HugeGraph, program: Program) -> None:
    program.write("schema.groovy", SCHEMA)
    program.write("a.csv", "name,age\nann,old\nbob,2\n")
    (program.folder / "b.csv").write_text("name,age\n中文,3,4\ndan,5\n", encoding="GBK")
    inputs = [
        {"label": name, "input": {"type": "file", "path": f"{name}.csv", "charset": "GBK"}} for name in "ab"
    ]
    program.write("struct.json", {"vertices": inputs})
    expect(run(server, program, status=1)[:6], [2, 0, 1, 1, 1, 0])
    expect(list(graph_of(server)), ["1:bob"])
    expect(run(server, program, "--incremental-mode", "true", status=3)[:6], [1, 1, 1, 0, 1, 0])
    for name, stage, row, mended in ("1", "PARSE", "ann,old", "ann,1"), ("2", "READ", "中文,3,4", "中文,3"):
        failures = program.folder / f"struct/failure-data/{name}.error"
        reason, kept = failures.read_text("GBK").splitlines()
        expect((reason.startswith(f"#### {stage} ERROR: "), kept), (True, row))
        failures.write_text(f"{reason}\n{mended}\n", "GBK")
    run(server, program, "--incremental-mode", "true")
    for count in 2, 0:
        expect(run(server, program, "--failure-mode", "true")[:6], [count, 0] * 3)
    expect(sorted(graph_of(server)), ["1:ann", "1:bob", "2:dan", "2:中文"])


@on("hugegraph")
def loader_values(server: HugeGraph, program: Program) -> None:
    """Each spelling is tried as each type, and the original says which are taken, and as what."""
    spellings = [
        "7",
        " -7 ",
        "+7",
        "007",
        "128",
        "2147483648",
        "18446744073709551615",
        "1.0",
        "1e3",
        ".5",
        "1.5f",
        "0x1p3",
        "0x10",
        "1_0",
        "",
        "Yes",
        "n",
        "T",
        "1-2-3-4-5",
        "0A1B2C3D00004000800000000000000F",
        "2024-02-29",
        "2023-02-29",
        "2024-2-9",
        "a:b!c",
        "x" * 126,
    ]
    kinds = ["Text", "Byte", "Int", "Long", "Float", "Double", "Boolean", "UUID", "Date"]
    keys = "".join(
        f"schema.propertyKey('{kind}').as{kind}().create()\n"
        f"schema.vertexLabel('{kind}').properties('{kind}').primaryKeys('{kind}').create()\n"
        f"schema.edgeLabel('to{kind}').link('{kind}', '{kind}').create()\n"
        for kind in kinds
    )
    program.write("schema.groovy", keys)
    program.write("rows.txt", "".join(f"{text}|{n}\n" for n, text in enumerate(spellings)))
    source = {
        "type": "file",
        "path": "rows.txt",
        "format": "TEXT",
        "delimiter": "|",
        "header": ["v", "n"],
        "date_format": "yyyy-MM-dd",
    }
    vertices = [{"label": kind, "field_mapping": {"v": kind}, "ignored": ["n"]} for kind in kinds]
    edges = [each | {"label": "to" + each["label"], "source": ["v"], "target": ["v"]} for each in vertices]
    program.write(
        "struct.json",
        {"version": "2.0", "structs": [{"id": "all", "input": source, "vertices": vertices, "edges": edges}]},
    )
    assert len(compare_with_original(server, program, "--max-parse-errors", "1000", status=3)) > 100


@on("hugegraph")
def loader_database(server: HugeGraph, program: Program) -> None:
    program.write("schema.groovy", SCHEMA)
    with tempfile.TemporaryDirectory() as folder, BRANDS["postgresql"](Path(folder)) as database:
        database.use("people")
        database.sql("CREATE TABLE t (name TEXT, years INT); INSERT INTO t VALUES ('ann', 1), ('bob', NULL)")
        source = {
            "type": "jdbc",
            "vendor": "postgresql",
            "url": f"jdbc:postgresql://127.0.0.1:{database.port}",
            "database": "people",
            "table": "t",
            "username": USER,
            "password": PASSWORD,
        }
        program.write(
            "struct.json",
            {
                "vertices": [
                    {
                        "label": "a",
                        "input": source,
                        "field_mapping": {"years": "age"},
                        "null_values": ["NULL"],
                    }
                ]
            },
        )
        run(server, program)
    expect(
        {name: each[3] for name, each in graph_of(server).items()},
        {"1:ann": {"name": "ann", "age": 1}, "1:bob": {"name": "bob"}},
    )


@on("hugegraph")
def loader_compressions(server: HugeGraph, program: Program) -> None:
    program.write("schema.groovy", SCHEMA)
    program.write("rows", "name,age\n" + "".join(f"person {n},{n % 90}\n" for n in range(9000)))
    codecs = {
        "GZIP": "gz",
        "BZ2": "bzip2",
        "XZ": "xz",
        "LZMA": "lzma",
        "DEFLATE": "deflate",
        "SNAPPY_RAW": "hadoop",
        "SNAPPY_FRAMED": "snappy-framed",
        "LZ4_BLOCK": "lz4-block",
        "LZ4_FRAMED": "lz4-framed",
    }
    call([*server.client_java, TESTS / "hugegraph-loader/Pack.java", *codecs.values()], cwd=program.folder)
    for name, codec in codecs.items():
        program.write(
            "struct.json",
            {"vertices": [{"label": "b", "input": {"type": "file", "path": codec, "compression": name}}]},
        )
        program.run("hugegraph-loader", *FILES, "--into", name)
        expect(
            {key: row["age"] for key, row in program.vertices("b", name).items()},
            {f"person {n}": n % 90 for n in range(9000)},
        )
        packed = (program.folder / codec).read_bytes()
        (program.folder / codec).write_bytes(packed[:-41])
        assert "damaged" in program.run("hugegraph-loader", *FILES, "--into", name + "-cut", status=1).stderr


@on("hugegraph")
def shared_custom_ids(server: HugeGraph, program: Program) -> None:
    program.write(
        "schema.groovy",
        "".join(f"schema.vertexLabel('{name}').useCustomizeStringId().create();" for name in "ab"),
    )
    program.write("rows.csv", "id\nx\n")
    program.write(
        "struct.json",
        {"vertices": [{"label": "a", "id": "id", "input": {"type": "file", "path": "rows.csv"}}]},
    )
    run(server, program)
    for label, deleted in ("b", 0), ("a", 1):
        vertices = [{"label": label, "source": "rows", "id": "id", "mode": "delete"}]
        program.write(
            "job.yaml", {"into": server.url(), "sources": {"rows": "rows.csv"}, "vertices": vertices}
        )
        expect((program.load()["deleted"], len(graph_of(server))), (deleted, 1 - deleted))
    assert "no such graph" in program.run("scan", server.url() + "2", status=1).stderr
