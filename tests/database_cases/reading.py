"""Connecting, and reading rows once each."""

import signal
import subprocess

from databases import PASSWORD, USER, Database, Server, make_certificate
from loopback import Relay, wait_until
from program import Program, expect

from .support import fill_numbers, on, write_job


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
    program.environment = {name: value for name, value in program.environment.items() if value != PASSWORD}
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
