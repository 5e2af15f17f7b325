"""DataX jobs between databases."""

import json
from typing import Any

from databases import PASSWORD, USER, Database
from program import Program, expect

from .support import on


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
