"""Each dataFormat's rules."""

import io
import struct
from typing import Any

import fastavro
from program import Program, expect
from redis_servers import Server

from .support import describe, field, fill, on, query, refusal, write_catalog


def expect_cells(server: Server, program: Program, form: str, cases: list[tuple[Any, Any, Any]]) -> None:
    """A case is a field, a stored value, and the cell that they give."""
    write_catalog(program, server.port)
    describe(program, "t", form, [{**column, "name": f"c{i}"} for i, (column, _, _) in enumerate(cases)])
    fill(server, ((f"t:{i}", stored) for i, (_, stored, _) in enumerate(cases)))
    found = query(program, "".join(f"SELECT c{i} FROM t WHERE k = 't:{i}';" for i in range(len(cases))))
    for (column, stored, wanted), (cell,) in zip(cases, found, strict=True):
        expect((column, stored, cell), (column, stored, wanted))


@on("redis7")
def json_values(server: Server, program: Program) -> None:
    def case(sql_type: str, json: str, wanted: Any, form: str = "", hint: str = "") -> tuple[Any, str, Any]:
        return (
            field("v", sql_type, "/a//v", dataFormat=form, formatHint=hint),
            f'{{"a": {{"v": 0, "v": {json}}}}}',
            wanted,
        )

    stamp, zoned = "timestamp(3)", "TIMESTAMP(3) WITH TIME ZONE"
    late = '"2018-02-09T23:15:19.123456-02:00"'
    expect_cells(
        server,
        program,
        "json",
        [
            *(case("bigint", json, None) for json in ["1.0", "true", "[1]", "9223372036854775808", '"x"']),
            case("tinyint", "-128", -128),
            case("tinyint", "128", None),
            case("double", '"NaN"', None),
            case("double", '"-1e3"', -1000),
            case("varchar", "1.50", "1.5"),
            case("varchar", "1e2", "100.0"),
            case("varchar", "12345678.9", "1.23456789E7"),
            case("varchar", "123456789012345678901234", "123456789012345678901234"),
            case("varchar(2)", '"🦊é!"', "🦊é"),
            case("boolean", '" true "', True),
            case("boolean", '"TRUE"', False),
            case("boolean", "1.5", False),
            case("decimal(30, 2)", "12345678901234567890.1", "12345678901234567890.10"),
            case(stamp, late, "2018-02-09T23:15:19.123000Z", "iso8601"),
            case(zoned, late, "2018-02-10T01:15:19.123000Z", "iso8601"),
            case(zoned, '"2018-02-09T13:15:19"', None, "iso8601"),
            case("date", late, None, "iso8601"),
            case("date", '"2023-02-30"', None, "iso8601"),
            case("time", '"13:15:19+02:00"', "13:15:19.000", "iso8601"),
            case("time with time zone", '"13:15-08:00"', "13:15:00.000-08:00", "iso8601"),
            case(stamp, '"Fri Feb 09 13:15:19 +0100 2018"', "2018-02-09T12:15:19Z", "rfc2822"),
            case(stamp, '"02/2018/19 9:2:6"', "2018-02-19T09:02:06Z", "custom-date-time", "MM/yyyy/dd H:m:s"),
            case("time", '"9:20 PM"', "21:20:00.000", "custom-date-time", "h:mm a"),
            case(stamp, "-1", "1969-12-31T23:59:59.999000Z", "milliseconds-since-epoch"),
            case(stamp, "99999999999999999", None, "seconds-since-epoch"),
            case("time", "86400", None, "seconds-since-epoch"),
            (field("v", "varchar", "tags/0"), '{"tags": ["a"]}', None),
            (field("v", "varchar"), "[1]", None),
        ],
    )


@on("redis7")
def csv_and_raw_values(server: Server, program: Program) -> None:
    text = field("v", "varchar", "1")
    lines = [
        (r'a,"x\"y"', 'x"y'),
        (r"a,x\y", "xy"),
        ('a,""', None),
        ('a, "x,y"', "x,y"),
        ("a, x ", " x "),
        ("a", None),
    ]
    expect_cells(server, program, "csv", [(text, line, cell) for line, cell in lines])
    expect_cells(
        server,
        program,
        "raw",
        [
            (field("v", "bigint", "0"), b"42", 52),
            (field("v", "bigint", "1", dataFormat="short"), b"\0\xff\xfe", -2),
            (field("v", "bigint", "0:8", dataFormat="LONG"), struct.pack(">q", -(2**63)), -(2**63)),
            (field("v", "double", "0", dataFormat="FLOAT"), struct.pack(">f", -1.5), -1.5),
            (field("v", "double", "0", dataFormat="DOUBLE"), struct.pack(">d", 0.1), 0.1),
            (field("v", "varchar", "1:3"), b"a\0bc", "\0b"),
            (field("v", "varchar", "1:9"), b"abc", None),
            (field("v", "varchar", "0"), b"\xff\0", "/wA="),
        ],
    )
    fill(server, [(b"t:\xff\0", "binary key")])
    expect(query(program, "SELECT _value FROM t WHERE _key = x'743aff00'"), [("binary key",)])


@on("redis7")
def avro_values(server: Server, program: Program) -> None:
    def record(*fields: Any) -> Any:
        return {"type": "record", "name": "R", "fields": list(fields)}

    def container(records: list[Any], codec: str = "null") -> bytes:
        out = io.BytesIO()
        fastavro.writer(out, writer, records, codec=codec)
        return out.getvalue()

    place = {
        "name": "at",
        "type": ["null", {"type": "record", "name": "P", "fields": [{"name": "x", "type": "float"}]}],
    }
    tags = {"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "int"}}}
    writer = record({"name": "gone", "type": "bytes"}, {"name": "n", "type": "int"}, place, tags)
    reader = record(
        tags,
        {"name": "id", "aliases": ["n"], "type": "long"},
        place,
        {"name": "note", "type": "string", "default": "é"},
    )
    program.write("reader.avsc", reader)
    columns = [
        field("id", "bigint"),
        field("x", "double", "at/x"),
        field("tags", "map(varchar, array(bigint))"),
        field("note", "varchar"),
    ]
    describe(program, "t", "avro", columns, dataSchema="reader.avsc")
    write_catalog(program, server.port)
    row = {"gone": b"xyz", "n": -7, "at": {"x": 0.5}, "tags": {"a": [1, 2]}}
    fill(server, ((f"t:{codec}", container([row], codec)) for codec in ["null", "deflate", "bzip2", "xz"]))
    fill(
        server,
        [
            ("t:two", container([row, row])),
            ("t:cut", container([row])[:-3]),
            ("t:nowhere", container([row | {"at": None}])),
        ],
    )
    expect(
        query(program, "SELECT id, x, tags, note, _value_corrupt, count(*) FROM t GROUP BY 1, 2, 3, 4, 5"),
        [
            (None, None, None, None, True, 2),
            (-7, None, '{"a":[1,2]}', "é", False, 1),
            (-7, 0.5, '{"a":[1,2]}', "é", False, 4),
        ],
    )


@on("redis7")
def wrong_descriptions(server: Server, program: Program) -> None:
    write_catalog(program, server.port)
    fill(server, [("t:1", "1")])
    for form, column, cause in [
        ("json", {"name": "v", "type": "bigint"}, "it has no mapping"),
        ("json", field("v", "bigtint"), 'did you mean "bigint"'),
        ("json", field("v", "date"), "needs a dataFormat"),
        ("csv", field("v", "bigint", "first"), '"first" is no position'),
        ("raw", field("v", "smallint", "0", dataFormat="LONG"), "raw cannot read a long as smallint"),
        ("raw", field("v", "bigint", "0:3", dataFormat="INT"), "is not the 4 bytes"),
    ]:
        describe(program, "t", form, [column])
        message = refusal(program, "SELECT v FROM t", 2)
        assert 'tables/t.json, column "v"' in message and cause in message, message
        expect(query(program, "SELECT k FROM t"), [("t:1",)])
    for form, columns, cause in [
        ("JSON", [], 'did you mean "json"'),
        ("json", [field("K", "bigint")], 'two columns are named "K"'),
        ("json", [field("v", "bigint", hidden="yes")], "value.fields[0].hidden"),
    ]:
        describe(program, "t", form, columns)
        assert cause in refusal(program, "SELECT k FROM t", 2)
    program.write("tables/t.json", '{"tableName": "t",\n "key": }')
    assert "tables/t.json, line 2: this is not JSON" in refusal(program, "SHOW TABLES", 2)
    write_catalog(program, server.port, "redis.scan-cont=5", "redis.connect-timeout=5")
    message = refusal(program, "SHOW TABLES", 2)
    assert 'did you mean "redis.scan-count"' in message and "line 6: redis.connect-timeout" in message
