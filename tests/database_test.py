"""Reads and writes a real database. The first argument is its brand; more name the tests to run."""

import json
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from databases import BRANDS, PASSWORD, USER, Database, Server, make_certificate
from loopback import Relay, wait_until
from program import Program, expect

Test = Callable[[Any, Program], None]
TESTS: list[tuple[Test, tuple[str, ...]]] = []


def on(*brands: str) -> Callable[[Test], None]:
    return lambda test: TESTS.append((test, brands or tuple(BRANDS)))


def write_job(program: Program, source: dict[str, Any], **mapping: Any) -> None:
    vertices = [{"label": "t", "source": "t", "id": "id", **mapping}]
    program.write("job.yaml", {"into": "job.graph", "sources": {"t": source}, "vertices": vertices})


def fill_numbers(database: Database, count: int, key: str) -> None:
    database.sql(
        f"CREATE TABLE t (id INTEGER {key}, note VARCHAR(300)); INSERT INTO t WITH RECURSIVE n(i) AS "
        f"(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) SELECT i, '{'x' * 200}' || i FROM n"
    )


def expect_values(database: Database, program: Program, columns: list[tuple[str, str, str, Any]]) -> None:
    """Each is an SQL type, a literal, the type in the graph and the value in JSON."""
    database.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, "
        f"{', '.join(f'c{i} {each[0]}' for i, each in enumerate(columns))});"
        f"INSERT INTO t VALUES (1, {', '.join(each[1] for each in columns)}), (2{', NULL' * len(columns)})"
    )
    program.run("init", database.url())
    program.load()
    types, rows = program.info()["schema"]["vertices"]["t"]["properties"], program.vertices("t")
    found = [(*each[:2], types[f"c{i}"], rows[1][f"c{i}"]) for i, each in enumerate(columns)]
    expect([each for each in found if each not in columns], [])
    expect(set(rows[2].values()), {2, None})


@on("postgresql")
def postgresql_types(database: Database, program: Program) -> None:
    database.sql("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN small AS INTEGER CHECK (VALUE < 9)")
    uuid = "123e4567-e89b-12d3-a456-426614174000"
    expect_values(database, program, [
        ("BIGINT", "-9223372036854775807", "int64", -9223372036854775807),
        ("NUMERIC(38,10)", "1234567890123456789012345678.0123456789",
         "decimal(38,10)", "1234567890123456789012345678.0123456789"),
        ("NUMERIC", "1.50", "string", "1.50"),
        ("REAL", "0.1", "float32", 0.1),
        ("DOUBLE PRECISION", "0.30000000000000004", "float64", 0.30000000000000004),
        ("BOOLEAN", "true", "bool", True),
        ("DATE", "'0001-01-01'", "date", "0001-01-01"),
        ("TIMESTAMP", "'1969-12-31 23:59:59.000001'", "timestamp", "1969-12-31T23:59:59.000001Z"),
        ("TIMESTAMPTZ", "'2024-03-01 12:00+05:30'", "timestamp", "2024-03-01T06:30:00Z"),
        ("TIME", "'12:30:01'", "string", "12:30:01"),
        ("mood", "'glad'", "string", "glad"),
        ("small", "3", "int32", 3),
        ("JSONB", """'{"a": [1, 2.50]}'""", "string", '{"a": [1, 2.50]}'),
        ("INTEGER[]", "'{1,NULL,3}'", "list<int32>", [1, None, 3]),
        ("TEXT[]", """'{"a,b",""}'""", "list<string>", ["a,b", ""]),
        ("BYTEA", "'\\x00ff'", "blob", "AP8="),
        ("UUID", f"'{uuid}'", "uuid", uuid),
        ("CHAR(5)", "'é😀'", "string", "é😀"),
        ("INET", "'10.0.0.1'", "string", "10.0.0.1"),
    ])  # fmt: skip


@on("mysql")
def mysql_types(database: Database, program: Program) -> None:
    expect_values(database, program, [
        ("BIGINT UNSIGNED", "18446744073709551615", "decimal(20,0)", "18446744073709551615"),
        ("INT UNSIGNED", "4294967295", "int64", 4294967295),
        ("INT(5) ZEROFILL", "42", "int64", 42),
        ("DECIMAL(30,10)", "-12345678901234567890.0123456789",
         "decimal(30,10)", "-12345678901234567890.0123456789"),
        ("DECIMAL(65,2)", "1.5", "string", "1.50"),
        ("FLOAT", "1234567.9", "float32", 1234567.9),
        ("BOOLEAN", "true", "bool", True),
        ("TINYINT(1)", "7", "int32", 7),
        ("BIT(9)", "257", "int64", 257),
        ("DATE", "'0000-00-00'", "date", None),
        ("DATETIME", "'0000-00-00 00:00:00'", "timestamp", None),
        ("DATETIME(6)", "'1000-01-01 00:00:00.000001'", "timestamp", "1000-01-01T00:00:00.000001Z"),
        ("TIMESTAMP NULL", "'2024-03-01 12:00:00+05:30'", "timestamp", "2024-03-01T06:30:00Z"),
        ("TIME", "'-838:59:59'", "string", "-838:59:59"),
        ("YEAR", "2006", "int32", 2006),
        ("ENUM('sad','glad')", "'glad'", "string", "glad"),
        ("SET('b','a')", "'a,b'", "set<string>", ["b", "a"]),
        ("SET('b','a')", "''", "set<string>", []),
        ("JSON", """'{"a": [1, "é"]}'""", "string", '{"a": [1, "é"]}'),
        ("BLOB", "x'00ff'", "blob", "AP8="),
        ("VARCHAR(9) CHARACTER SET latin1", "'é'", "string", "é"),
        ("TEXT", "'😀'", "string", "😀"),
        ("TEXT", "''", "string", ""),
        ("POINT", "POINT(1, 2)", "string", "POINT(1 2)"),
    ])  # fmt: skip


@on("sqlite")
def sqlite_types(database: Database, program: Program) -> None:
    expect_values(database, program, [
        ("INTEGER", "9007199254740993", "int64", 9007199254740993),
        ("INTEGER", "'n/a'", "string", "n/a"),
        ("DECIMAL(5,2)", "2.9", "decimal(5,2)", "2.90"),
        ("REAL", "0.1 + 0.2", "float64", 0.30000000000000004),
        ("DATETIME", "'2024-03-01 12:00:00+05:30'", "timestamp", "2024-03-01T06:30:00Z"),
        ("DATETIME", "1700000000", "int64", 1700000000),
        ("TEXT", "'007'", "string", "007"),
        ("", "x'00ff'", "blob", "AP8="),
    ])  # fmt: skip


@on()
def every_kind_of_key(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE person (id INTEGER PRIMARY KEY, mail VARCHAR(20) UNIQUE, boss_id INTEGER,
            "_id" INTEGER, "a.b" INTEGER,
            FOREIGN KEY (boss_id) REFERENCES person (id));
        CREATE TABLE "Order Line" (shop VARCHAR(9), "order" INTEGER, buyer VARCHAR(20),
            PRIMARY KEY (shop, "order"),
            FOREIGN KEY (buyer) REFERENCES person (mail));
        CREATE TABLE log (n INTEGER, shop VARCHAR(9),
            FOREIGN KEY (shop, n) REFERENCES "Order Line" (shop, "order"));
        CREATE TABLE met (a INTEGER, b INTEGER, day DATE, note VARCHAR(9), PRIMARY KEY (a, b, day),
            FOREIGN KEY (a) REFERENCES person (id), FOREIGN KEY (b) REFERENCES person (id));
        CREATE TABLE likes (a INTEGER, b VARCHAR(20), FOREIGN KEY (a) REFERENCES person (id),
            FOREIGN KEY (b) REFERENCES person (mail));
        CREATE TABLE unused (id INTEGER PRIMARY KEY);
        CREATE VIEW bosses AS SELECT id FROM person WHERE boss_id IS NULL;
        INSERT INTO person VALUES (1, 'a@x', NULL, 5, 6), (2, 'b@x', 1, NULL, NULL), (3, NULL, 3, NULL, NULL);
        INSERT INTO "Order Line" VALUES ('n', 1, 'b@x'), ('n', 2, NULL), ('s', 1, 'a@x');
        INSERT INTO log VALUES (1, 'n'), (1, 'n'), (NULL, 's');
        INSERT INTO met VALUES (1, 2, '2020-01-01', 'tea'), (1, 2, '2020-01-02', NULL);
        INSERT INTO likes VALUES (1, 'b@x'), (1, 'b@x')""")
    program.run("init", database.url())
    program.load()
    expect(program.info()["vertices"], {"person": 3, "Order Line": 3, "log": 3, "unused": 0})
    expect(program.vertices("person")[1], {"_id": 1, "mail": "a@x", "boss_id": None, "id_2": 5, "a.b": 6})
    expect(program.pairs("person_boss"), [(2, 1), (3, 3)])
    expect(program.pairs("Order Line_buyer"), [(["n", 1], 2), (["s", 1], 1)])
    expect([to for _, to in program.pairs("log_Order Line")], [["n", 1]] * 2)
    expect(program.pairs("met") + program.pairs("likes"), [(1, 2)] * 4)
    database.sql(
        "DELETE FROM met WHERE note = 'tea'; DELETE FROM log WHERE n IS NULL; "
        "INSERT INTO likes VALUES (2, 'a@x')"
    )
    program.load()
    program.load("--into", "fresh")
    expect(program.contents("job.graph"), program.contents("fresh"))

    assert (
        "is not among the tables"
        in program.run("init", database.url(), "--tables", "ord*,bosses", "-o", "few.yaml").stderr
    )
    program.load(job="few.yaml")
    expect(program.info("few.graph")["vertices"], {"Order Line": 3, "bosses": 1})
    assert (
        'did you mean "person"'
        in program.run("init", database.url(), "--tables", "persno", "-o", "-", status=2).stderr
    )


@on("mysql", "sqlite")
def key_that_differs_in_case(database: Database, program: Program) -> None:
    loose = "COLLATE NOCASE" if database.brand == "sqlite" else ""
    database.sql(
        f"CREATE TABLE land (code VARCHAR(2) {loose} PRIMARY KEY); INSERT INTO land VALUES ('NO');"
        "CREATE TABLE town (id INTEGER PRIMARY KEY, land VARCHAR(2), "
        "FOREIGN KEY (land) REFERENCES land (code)); INSERT INTO town VALUES (1, 'no')"
    )
    program.run("init", database.url())
    program.load()
    expect(program.pairs("town_land"), [(1, "NO")])


@on("mysql")
def invisible_columns(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE t (id INTEGER AUTO_INCREMENT INVISIBLE PRIMARY KEY, v INTEGER,
            up INTEGER INVISIBLE, FOREIGN KEY (up) REFERENCES t (id));
        INSERT INTO t (v, up) VALUES (7, NULL), (8, 1)""")
    program.run("init", database.url())
    program.load()
    expect(program.pairs("t_up"), [(2, 1)])


@on("postgresql")
def inheritance(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE city (id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE capital () INHERITS (city);
        INSERT INTO city VALUES (1, 'a'); INSERT INTO capital VALUES (1, 'b'), (2, 'c')""")
    program.run("init", database.url())
    expect(program.load()["read"], 3)
    expect(program.info("job.graph")["vertices"], {"city": 1, "capital": 2})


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
def mistakes(database: Database, program: Program) -> None:
    fill_numbers(database, 3, "PRIMARY KEY")
    for source, words in [
        ({"table": "tt"}, 'there is no table "tt"'),
        ({"query": "SELECT nope FROM t"}, "nope"),
        ({"table": "t", "cursor": "note"}, "cursor"),
        ({"table": "t", "order_by": "nte"}, 'did you mean "note"'),
    ]:
        write_job(program, {"url": database.url(), **source})
        assert words in program.run("check", "job.yaml", status=2).stderr, source
    write_job(program, {"url": database.url(), "query": "DELETE FROM t"})
    program.run("load", "job.yaml", status=2)
    expect(database.sql("SELECT COUNT(*) FROM t"), ["3"])


@on()
def cursor(database: Database, program: Program) -> None:
    database.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, at TIMESTAMP NULL);"
        "INSERT INTO t VALUES (1, 1, '2024-01-01 10:00:00'), (2, 1, '2024-01-01 11:00:00'), "
        "(3, 1, '2024-01-01 12:00:00')"
    )
    write_job(program, {"url": database.url(), "table": "t", "cursor": "at", "lookback": "1h"})
    expect(program.load()["read"], 3)
    assert not program.load()["changed"]
    database.sql(
        "INSERT INTO t VALUES (4, 1, '2024-01-01 11:30:00'); "
        "UPDATE t SET n = 2, at = '2024-01-02 00:00:00' WHERE id = 3"
    )
    expect(program.load()["read"], 3)
    with subprocess.Popen(
        ["edgemill", "load", "job.yaml", "--follow"],
        cwd=program.folder,
        env=program.environment,
        stderr=subprocess.DEVNULL,
    ) as following:
        try:
            database.sql("INSERT INTO t VALUES (5, 1, '2024-01-02 00:00:00')")
            wait_until(lambda: program.info()["vertices"]["t"] == 5)
        finally:
            following.send_signal(signal.SIGINT)
    expect({id_: row["n"] for id_, row in program.vertices("t").items()}, {1: 1, 2: 1, 3: 2, 4: 1, 5: 1})


@on("postgresql", "mysql")
def cut_connections(database: Database, program: Program) -> None:
    count = 150_000
    fill_numbers(database, count, "PRIMARY KEY")
    for graph, source, status in [
        ("by_key", {"table": "t"}, 0),
        ("unordered", {"query": "SELECT * FROM t"}, 1),
        ("split", {"query": "SELECT * FROM t", "split_by": "id"}, 0),
    ]:
        relay = Relay(database.port, 7_000_000, 3)
        ends = {"from": {"label": "n", "id": "id"}, "to": {"label": "n", "id": "id"}}
        edges = [{"label": "e", "source": "t", **ends}]
        program.write(
            "job.yaml",
            {"into": graph, "sources": {"t": {"url": database.url(relay.port), **source}}, "edges": edges},
        )
        messages = program.run("load", "job.yaml", status=status).stderr
        if status == 0:
            expect((relay.cuts, program.pairs("e", graph)), (3, [(i, i) for i in range(1, count + 1)]))
        else:
            assert "split_by" in messages and "Nothing was committed" in messages, messages


@on("postgresql", "mysql")
def one_snapshot(database: Database, program: Program) -> None:
    fill_numbers(database, 100_000, "PRIMARY KEY")
    source = {"url": database.url(), "table": "t"}
    vertices = [{"label": label, "source": "t", "id": "id"} for label in "ab"]
    program.write(
        "job.yaml",
        {"into": "job.graph", "sources": {"t": source}, "vertices": vertices, "max_rate": {"rows": 50_000}},
    )
    with subprocess.Popen(
        ["edgemill", "load", "job.yaml"],
        cwd=program.folder,
        env=program.environment,
        stderr=subprocess.DEVNULL,
    ) as load:
        wait_until(lambda: any((program.folder / "job.graph").glob("*/*")))
        database.sql("DELETE FROM t WHERE id > 10")
        assert load.poll() is None
    expect(program.info()["vertices"], {"a": 100_000, "b": 100_000})


@on("postgresql", "mysql")
def passwords(database: Database, program: Program) -> None:
    fill_numbers(database, 3, "PRIMARY KEY")
    variable = {"postgresql": "PGPASSWORD", "mysql": "MYSQL_PWD"}[database.brand]
    del program.environment["PGPASSWORD"], program.environment["MYSQL_PWD"]
    assert variable in program.run("init", database.url(), status=1).stderr
    assert (
        "wr0ng-word" not in program.run("init", database.url().replace("@", ":wr0ng-word@"), status=1).stderr
    )
    url = database.url().replace("@", f":{PASSWORD}@")
    assert f"set {variable}" in program.run("init", url).stderr
    program.environment["SHOP_SECRET"] = PASSWORD
    program.run("init", url, "--force")
    program.load()
    write_job(
        program,
        {"url": "jdbc:" + url.replace(PASSWORD, "${SHOP_SECRET}"), "table": "t"},
        properties={"note": "int32"},
    )
    program.run("load", "job.yaml", "--into", "other", status=1)
    assert not any(
        PASSWORD.encode() in file.read_bytes() for file in program.folder.rglob("*") if file.is_file()
    )

    for name, text in {
        ".pgpass": f"*:*:*:{USER}:{PASSWORD}\n",
        ".my.cnf": f"[client]\npassword={PASSWORD}\n",
    }.items():
        program.write(name, text)
        (program.folder / name).chmod(0o600)
    program.run("init", database.url(), "--force")


@on("postgresql", "mysql")
def tls(database: Server, program: Program) -> None:
    fill_numbers(database, 3, "PRIMARY KEY")
    make_certificate(program.folder, "stranger")
    url = database.url() + "?sslmode=verify-full&sslrootcert="
    program.run("init", f"{url}{database.certificate}")
    expect(program.load()["loaded"], 3)
    assert "certificate" in program.run("init", f"{url}stranger.crt", "-o", "-", status=1).stderr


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


@on("postgresql", "mysql")
def datax(database: Database, program: Program) -> None:
    database.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name VARCHAR(9), at TIMESTAMP NULL); "
        "CREATE TABLE u (k INTEGER PRIMARY KEY, v VARCHAR(3), w TIMESTAMP NULL);"
        "INSERT INTO t VALUES (1, 'Ann', '2024-01-01 10:00:00'), (2, NULL, NULL), (3, 'Robert', NULL), "
        "(4, 'x', NULL); INSERT INTO u VALUES (1, 'old', NULL), (9, 'old', NULL)"
    )
    login = {"username": USER, "password": "${pw}"}
    url = "jdbc:" + database.url().replace(f"{USER}@", "")
    reading = {
        "column": ["id", "name", "at"],
        "where": "id < $most",
        "splitPk": "id",
        "connection": [{"table": ["t"], "jdbcUrl": [url + "_absent", url]}],
    }
    writing = {
        "column": ["*"],
        "writeMode": "update",
        "preSql": ["DELETE FROM @table WHERE k = 9"],
        "postSql": ["UPDATE u SET v = 'end' WHERE k = 2"],
        "connection": [{"table": ["u"], "jdbcUrl": url}],
    }
    content = {
        "reader": {"name": database.brand + "reader", "parameter": login | reading},
        "writer": {"name": database.brand + "writer", "parameter": login | writing},
    }
    program.write("job.json", {"job": {"setting": {"speed": {"channel": "2"}}, "content": [content]}})
    del program.environment["PGPASSWORD"], program.environment["MYSQL_PWD"]
    parameters = ["-p", f"-Dpw={PASSWORD} -Dmost=4"]
    counts = json.loads(program.run("datax", "job.json", "--json", *parameters, status=3).stdout)
    expect((counts["read"], counts["rejected"]), (3, 1))
    expect(database.sql("SELECT * FROM u ORDER BY k"), ["1\tAnn\t2024-01-01 10:00:00", "2\tend\tNULL"])
    assert "${WRITER_PASSWORD}" in program.run("datax", "job.json", "--emit-job", *parameters).stdout


def write_datax(database: Database, program: Program, tables: str, into: str, **writing: Any) -> None:
    url = "jdbc:" + database.url().replace(f"{USER}@", "") + f"?user={USER}&password={PASSWORD}"
    parameters = {
        "reader": {"column": ["*"], "connection": [{"table": [tables], "jdbcUrl": [url]}]},
        "writer": {
            "column": writing.pop("column", ["*"]),
            "connection": [{"table": [into], "jdbcUrl": url}],
            **writing,
        },
    }
    content = {
        part: {"name": database.brand + part, "parameter": given} for part, given in parameters.items()
    }
    program.write("job.json", {"job": {"setting": {"errorLimit": {"record": 1}}, "content": [content]}})


@on("postgresql", "mysql")
def datax_shards(database: Database, program: Program) -> None:
    for name in ("s08", "s09", "s10", "blank", "d"):
        database.sql(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY)")
    database.sql("INSERT INTO s09 VALUES (1), (2); INSERT INTO s10 VALUES (2); INSERT INTO d VALUES (7)")
    statements = {"preSql": ["DELETE FROM d"], "postSql": ["INSERT INTO d VALUES (99)"]}
    write_datax(database, program, "s[08-10], blank", "d", **statements)
    assert PASSWORD not in program.run("datax", "job.json", "--emit-job").stdout
    del program.environment["PGPASSWORD"], program.environment["MYSQL_PWD"]
    program.run("datax", "job.json", "--state", "state", status=3)
    expect(database.sql("SELECT id FROM d ORDER BY id"), ["1", "2", "99"])

    write_datax(database, program, "s09,s09", "d", **statements)
    assert "Nothing was committed" in program.run("datax", "job.json", status=1).stderr
    expect(database.sql("SELECT id FROM d ORDER BY id"), ["1", "2", "99"])

    write_datax(database, program, "s09", "typo", column=["id"])
    assert "typo" in program.run("datax", "job.json", status=1).stderr


@on("mysql")
def datax_mysql_values(database: Database, program: Program) -> None:
    database.sql("""
        CREATE TABLE t (flag TINYINT(1), day DATE); CREATE TABLE d (flag VARCHAR(9), day DATE);
        INSERT INTO t VALUES (1, '0000-00-00')""")
    write_datax(database, program, "t", "d")
    program.run("datax", "job.json")
    expect(database.sql("SELECT * FROM d"), ["1\tNULL"])


def main(folder: Path, brand: str, *names: str) -> int:
    failures = 0
    with BRANDS[brand](folder) as database:
        for test, brands in TESTS:
            if brand not in brands or (names and test.__name__ not in names):
                continue
            start = time.monotonic()
            database.use(test.__name__ + "_test")
            try:
                test(database, Program(folder / test.__name__))
            except AssertionError:
                traceback.print_exc()
                failures += 1
            print(f"{test.__name__}: {time.monotonic() - start:.1f} s", flush=True)
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-database-") as name:
        sys.exit(main(Path(name), *sys.argv[1:]))
