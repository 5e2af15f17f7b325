"""Rows into tables."""

import json

from databases import Database
from program import Program, expect

from .support import on, write_job


@on("postgresql", "mysql", "sqlite")
def new_table_with_close_keys(database: Database, program: Program) -> None:
    database.sql("CREATE TABLE other (id INTEGER)")
    program.write(
        "rows.jsonl", '{"k": "a", "v": 1}\n{"k": "a ", "v": 2}\n{"k": "A", "v": 3}\n{"k": "a", "v": 4}\n'
    )
    table = {"source": "rows", "into": database.url(), "table": "q", "key": "k"}
    program.write("job.yaml", {"sources": {"rows": "rows.jsonl"}, "tables": [table]})
    program.load()
    expect(database.sql("SELECT v FROM q ORDER BY v"), ["2", "3", "4"])


@on()
def table_output(database: Database, program: Program) -> None:
    text = "x'); DROP TABLE t; -- \\ é😀"
    rows = [{"id": 1, "a b": text, "sum": "1.50", "at": "2024-03-01T06:30:00.000001Z", "ok": True}, {"id": 2}]
    program.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    columns = {"id": "int64", "a b": "string", "sum": "decimal(9,2)", "at": "timestamp", "ok": "bool"}
    table = {
        "source": "rows",
        "into": database.url(),
        "table": "t",
        "key": "id",
        "mode": "mirror",
        "columns": columns,
    }
    program.write("out.yaml", {"sources": {"rows": "rows.jsonl"}, "tables": [table]})
    for _ in range(2):
        expect(program.load(job="out.yaml")["loaded"], 2)
    expect(database.sql('SELECT id, "a b" FROM t ORDER BY id'), [f"1\t{text}", "2\tNULL"])
    write_job(program, {"url": database.url(), "table": "t"})
    program.load()
    rows[0]["_id"] = rows[0].pop("id")
    expect(program.vertices("t")[1], rows[0])


@on()
def refused_rows_cost_only_themselves(database: Database, program: Program) -> None:
    database.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n >= 0)); "
        "INSERT INTO t VALUES (7, 0)"
    )
    program.write(
        "rows.csv",
        "id,n\n" + "".join(f"{i},{-1 if i == 1500 else '' if i == 3000 else i}\n" for i in range(1, 3001)),
    )
    program.write(
        "job.yaml",
        {
            "sources": {"rows": "rows.csv"},
            "tables": [{"source": "rows", "into": database.url(), "table": "t"}],
        },
    )
    expect(program.load(status=3)["loaded"], 2997)
    expect([row["line"] for row in program.rows("rejects", "job.state")], [8, 1501, 3001])
    assert not program.load()["changed"]
    expect(database.sql("SELECT COUNT(*) FROM t"), ["2998"])


@on("postgresql", "mysql", "sqlite")
def odd_names_there_and_back(database: Database, program: Program) -> None:
    texts = ["O'Brien", 'a"b', "back`tick", "50%", "a/b?c#d", "${x}", "$1", "two\nlines", "\x1b[2J", "{} \\"]
    program.write("rows.jsonl", "\n".join(json.dumps(dict.fromkeys(["id", *texts], text)) for text in texts))
    name = "t'; \"{}`? \\"
    table = {"source": "rows", "into": database.url(), "table": name, "key": "id"}
    program.write("out.yaml", {"sources": {"rows": "rows.jsonl"}, "tables": [table]})
    for _ in range(2):
        expect(program.load("--reload", job="out.yaml")["loaded"], len(texts))
    program.run("init", database.url())
    program.load()
    expect(program.vertices(name), {text: dict.fromkeys(["_id", *texts], text) for text in texts})


@on("postgresql")
def names_are_not_cut(database: Database, program: Program) -> None:
    program.write("rows.csv", "名" * 22 + "\n1\n")
    table = {"source": "rows", "into": database.url(), "table": "t"}
    program.write("job.yaml", {"sources": {"rows": "rows.csv"}, "tables": [table]})
    assert "at most 63 bytes" in program.run("load", "job.yaml", status=2).stderr


@on("postgresql")
def schema_with_a_blank(database: Database, program: Program) -> None:
    database.sql('CREATE SCHEMA "a b"')
    program.write("rows.csv", "n\n1\n")
    table = {"source": "rows", "into": f"jdbc:{database.url()}?currentSchema=%22a%20b%22", "table": "t"}
    program.write("job.yaml", {"sources": {"rows": "rows.csv"}, "tables": [table]})
    program.load()
    expect(database.sql('SELECT n FROM "a b".t'), ["1"])


@on("postgresql", "mysql")
def failure_after_a_truncate_says_what_is_left(database: Database, program: Program) -> None:
    database.sql("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (7)")
    program.write("rows.csv", "id\n1\n")
    table = {
        "source": "rows",
        "into": database.url(),
        "table": "t",
        "before": "TRUNCATE TABLE t",
        "after": "NO",
    }
    program.write("job.yaml", {"sources": {"rows": "rows.csv"}, "tables": [table]})
    warns = "MySQL keeps what a TRUNCATE" in program.run("load", "job.yaml", status=1).stderr
    expect(database.sql("SELECT id FROM t"), [] if warns else ["7"])
