"""Each database's types arrive exactly."""

from typing import Any

from databases import Database
from program import Program, expect

from .support import on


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
