"""Avro files, against fastavro and Apache's Java library."""

import datetime as dt
import decimal
import itertools
import random
import re
import struct
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

import fastavro
from databases import call
from maven import fetch_jars
from program import Program

CODECS = ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]
PRIMITIVES = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"]
LOGICAL = {
    "date": "int",
    "time-millis": "int",
    "time-micros": "long",
    "timestamp-millis": "long",
    "timestamp-micros": "long",
    "local-timestamp-micros": "long",
    "uuid": "string",
    "decimal": "bytes",
}


class Maker:
    """Random schemas, and values of them."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.numbers = itertools.count()
        self.records: dict[str, Any] = {}

    def record(self, depth: int) -> Any:
        name = f"R{next(self.numbers)}"
        fields = [{"name": f"f{i}", "type": self.schema(depth + 1)} for i in range(self.dice.randint(1, 6))]
        if self.dice.random() < 0.2:
            fields.append({"name": "next", "type": ["null", name]})
        self.records[name] = {"type": "record", "name": name, "fields": fields}
        return self.records[name]

    def schema(self, depth: int) -> Any:
        dice = self.dice
        kinds = ["plain", "plain", "logical", "enum", "fixed"]
        match dice.choice(kinds + (["record", "array", "map", "union", "nullable"] if depth < 4 else [])):
            case "plain":
                return dice.choice(PRIMITIVES)
            case "logical":
                name = dice.choice(list(LOGICAL))
                digits = {"precision": dice.choice([9, 25, 50]), "scale": 3} if name == "decimal" else {}
                return {"type": LOGICAL[name], "logicalType": name} | digits
            case "enum":
                return {"type": "enum", "name": f"E{next(self.numbers)}", "symbols": ["A", "b", "C3"]}
            case "fixed":
                return {"type": "fixed", "name": f"F{next(self.numbers)}", "size": dice.choice([1, 16])}
            case "record":
                return self.record(depth)
            case "array":
                return {"type": "array", "items": self.schema(depth + 1)}
            case "map":
                return {"type": "map", "values": self.schema(depth + 1)}
            case "union":
                others = dice.sample(["null", "boolean", "long", "bytes", "string"], 3)
                return dice.sample([*others, self.record(depth)], 4)
            case _:
                return dice.sample(["null", dice.choice(PRIMITIVES[1:])], 2)

    def logical(self, schema: Any) -> Any:
        moment = dt.datetime(1900, 1, 1) + dt.timedelta(microseconds=self.dice.getrandbits(52))
        if schema["logicalType"].endswith("millis"):
            moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
        limit = 10 ** schema.get("precision", 1)
        return {
            "date": moment.date(),
            "time": moment.time(),
            "timestamp": moment.replace(tzinfo=dt.UTC),
            "local": moment,
            "uuid": uuid.UUID(int=self.dice.getrandbits(128)),
            "decimal": decimal.Decimal(f"{self.dice.randrange(1 - limit, limit)}E-3"),
        }[schema["logicalType"].split("-")[0]]

    def value(self, schema: Any) -> Any:
        dice = self.dice
        if isinstance(schema, list):
            return self.value(dice.choice(schema))
        schema = self.records.get(schema, {"type": schema}) if isinstance(schema, str) else schema
        if "logicalType" in schema:
            return self.logical(schema)
        some = range(dice.choice([0, 1, 3]))
        return {
            "null": lambda: None,
            "boolean": lambda: dice.random() < 0.5,
            "int": lambda: dice.choice([0, -1, 2**31 - 1, -(2**31), dice.randint(-9999, 9999)]),
            "long": lambda: dice.choice([64, 2**63 - 1, -(2**63), dice.getrandbits(50)]),
            "float": lambda: struct.unpack(
                "f", struct.pack("f", dice.choice([dice.gauss(), 3e38, float("inf")]))
            )[0],
            "double": lambda: dice.choice([dice.gauss(), 5e-324, float("-inf")]),
            "bytes": lambda: dice.randbytes(len(some)),
            "string": lambda: "".join(dice.choices('a"\\\0é🦊 ', k=len(some))),
            "enum": lambda: dice.choice(schema["symbols"]),
            "fixed": lambda: dice.randbytes(schema["size"]),
            "array": lambda: [self.value(schema["items"]) for _ in some],
            "map": lambda: {"é" * i: self.value(schema["values"]) for i in some},
            "record": lambda: {field["name"]: self.value(field["type"]) for field in schema["fields"]},
        }[schema["type"]]()


def record(**types: Any) -> Any:
    return {
        "type": "record",
        "name": "R",
        "fields": [
            {"name": n, **(t if "default" in t and "name" not in t else {"type": t})}
            for n, t in types.items()
        ],
    }


class AvroTest(unittest.TestCase):
    def setUp(self) -> None:
        self.program = Program(
            Path(self.enterContext(tempfile.TemporaryDirectory(prefix="edgemill-avro-"))) / "work"
        )
        self.maxDiff = 2000

    def write(self, name: str, schema: Any, rows: list[Any], **options: Any) -> None:
        with (self.program.folder / name).open("wb") as file:
            fastavro.writer(file, schema, rows, **options)

    def read(self, name: str, schema: Any = None) -> list[Any]:
        with (self.program.folder / name).open("rb") as file:
            return list(fastavro.reader(file, schema))

    def recode(self, triples: list[tuple[str, str, str]]) -> None:
        command = ["java", "-cp", f"{fetch_jars('avro')}/*", Path(__file__).parent / "avro/Recode.java"]
        call([*command, *itertools.chain(*triples)], cwd=self.program.folder)

    def select(self, status: int = 0, **source: Any) -> Any:
        self.program.write("job.yaml", {"sources": {"t": {"path": "t.avro", **source}}})
        words = ["sql", "SELECT * FROM t", "--job", "job.yaml"]
        return self.program.run(*words, status=status).stderr if status else self.program.rows(*words)

    def test_random_values_pass_through_all_three(self) -> None:
        cases = range(120)
        for n in cases:
            maker = Maker(n)
            schema = maker.record(0)
            self.program.write(f"{n}.avsc", schema)
            self.write(f"python{n}.avro", schema, [maker.value(schema) for _ in range(30)], sync_interval=200)
        self.recode([(f"python{n}.avro", f"java{n}.avro", CODECS[n % 6]) for n in cases])
        sources = {f"{by}{n}": {"path": f"{by}{n}.avro"} for n in cases for by in ("python", "java")}
        tables = [
            {
                "source": f"{by}{n}",
                "into": f"{by}-ours{n}.avro",
                "avro_schema": f"{n}.avsc",
                "compression": codec,
            }
            for n in cases
            for by, codec in (("python", "deflate"), ("java", CODECS[n // 6 % 6]))
        ]
        self.program.write("job.yaml", {"sources": sources, "tables": tables})
        self.program.load()
        self.recode([(f"java-ours{n}.avro", f"back{n}.avro", "null") for n in cases])
        for n in cases:
            for name in f"python-ours{n}.avro", f"back{n}.avro":
                self.assertEqual(self.read(name), self.read(f"python{n}.avro"), name)

    def test_types_as_columns_and_back(self) -> None:
        logical = {
            name.replace("-", "_"): {"type": base, "logicalType": name} for name, base in LOGICAL.items()
        }
        logical["decimal"] |= {"precision": 5, "scale": 2}
        schema = record(**logical, either=["null", "int", "string"], links={"type": "map", "values": "bytes"})
        row = dict.fromkeys(logical, 1001) | {
            "uuid": str(uuid.UUID(int=1)),
            "decimal": decimal.Decimal("-1.28"),
        }
        self.write("t.avro", schema, [row | {"either": "x", "links": {"a": b"\xff"}}])
        wanted = {
            "date": "1972-09-28",
            "time_millis": "00:00:01.001",
            "time_micros": "00:00:00.001001",
            "timestamp_millis": "1970-01-01T00:00:01.001000Z",
            "timestamp_micros": "1970-01-01T00:00:00.001001Z",
            "local_timestamp_micros": "1970-01-01T00:00:00.001001Z",
            "uuid": "00000000-0000-0000-0000-000000000001",
            "decimal": "-1.28",
            "either": {"int": None, "string": "x"},
            "links": {"a": "/w=="},
        }
        self.assertEqual(self.select(), [wanted])
        self.program.write(
            "job.yaml", {"sources": {"t": {"path": "t.avro"}}, "tables": [{"source": "t", "into": "u.avro"}]}
        )
        self.program.load()
        self.assertEqual(self.select(path="u.avro"), [wanted])
        self.assertEqual(self.read("u.avro")[0]["decimal"], decimal.Decimal("-1.28"))
        self.program.run("sql", "SELECT 1 AS \"a b\" UNION SELECT 'x'", "-o", "v.avro")
        self.assertEqual(self.read("v.avro"), [{"a_x20b": 1}, {"a_x20b": "x"}])

    def test_resolution(self) -> None:
        def suit(*symbols: str, **more: str) -> Any:
            return {"type": "enum", "name": "Suit", "symbols": symbols, **more}

        writer = record(
            gone={"type": "array", "items": "string"},
            n="int",
            old=["null", "float"],
            suit=suit("A", "B", "C"),
            text="bytes",
        )
        reader = record(
            suit=suit("C", "A", "Z", default="Z"),
            n=["null", "double"],
            new={"type": ["null", "double"], "aliases": ["old"], "default": None},
            added={"type": {"type": "map", "values": "long"}, "default": {"k": -3}},
            text="string",
        )
        rows = [
            {"gone": ["x"], "n": -n, "old": old, "suit": "ABC"[n], "text": b"hi"}
            for n, old in enumerate([None, 0.5, 2.0])
        ]
        self.write("t.avro", writer, rows)
        self.program.write("reader.avsc", reader)
        self.assertEqual(self.select(avro_schema="reader.avsc"), self.read("t.avro", reader))
        self.program.write("reader.avsc", record(n="int", needed="string"))
        self.assertIn(
            '"needed" was not written, and has no default', self.select(1, avro_schema="reader.avsc")
        )

    def test_the_schema_gives_the_types(self) -> None:
        row = {"code": "1.50", "links": {"a": "2020-01-01 10:00:00+02:00", "b": None}, "n": 1}
        self.program.write("rows.jsonl", row)
        self.program.write(
            "rows.csv", 'code,links,n\n1.50,"{""a"": ""2020-01-01 10:00:00+02:00"", ""b"": null}",1'
        )
        links = {"type": "map", "values": ["null", "string"]}
        self.program.write("s.avsc", record(code="string", links=links, n=["boolean", "string", "int"]))
        for path in "rows.csv", "rows.jsonl":
            table = {"source": "t", "into": "t.avro", "avro_schema": "s.avsc"}
            self.program.write("job.yaml", {"sources": {"t": {"path": path}}, "tables": [table]})
            self.program.load()
            self.assertEqual(repr(self.read("t.avro")), repr([row]))
        self.write("t.avro", record(at={"type": "long", "logicalType": "timestamp-millis"}), [{"at": 1}])
        self.program.write("s.avsc", record(at={"type": "long", "logicalType": "timestamp-micros"}))
        self.assertIn("would be misread", self.select(1, avro_schema="s.avsc"))

    def test_a_row_that_does_not_fit_is_rejected(self) -> None:
        self.program.write("rows.csv", "n,suit\n1,A\n3000000000,A\n2,Q\n,A\n")
        self.program.write("s.avsc", record(n="int", suit={"type": "enum", "name": "S", "symbols": ["A"]}))
        table = {"source": "t", "into": "t.avro", "avro_schema": "s.avsc", "max_rejects": 5}
        self.program.write("job.yaml", {"sources": {"t": {"path": "rows.csv"}}, "tables": [table]})
        self.assertEqual(self.program.load(status=3)["rejected"], 3)
        self.assertEqual(self.read("t.avro"), [{"n": 1, "suit": "A"}])
        self.assertEqual([row["line"] for row in self.program.rows("rejects", "job.state")], [3, 4, 5])

    def test_damage_is_an_error_with_its_position(self) -> None:
        file = self.program.folder / "t.avro"
        rows = [{"words": ["abc"] * 5, "n": n} for n in range(20)]
        for codec in "null", "deflate":
            self.write(
                "t.avro",
                record(words={"type": "array", "items": "string"}, n="long"),
                rows,
                codec=codec,
                sync_interval=200,
            )
            whole = file.read_bytes()
            ends = [marker.end() for marker in re.finditer(re.escape(whole[-16:]), whole)]
            for size in set(range(5, len(whole), 13)) - set(ends):
                file.write_bytes(whole[:size])
                self.assertRegex(self.select(1), r"t\.avro: .*at byte \d+")
            file.write_bytes(whole[: ends[0] + 3] + b"\xff" * 12 + whole[ends[0] + 15 :])
            self.assertIn(f"the block at byte {ends[0]}", self.select(1))
        huge = b"\xfe" + b"\xff" * 7 + b"\x3f"
        for items, block, cause in [
            ("long", b"\x02" + huge, "a block claims"),
            ("string", b"\x02\x14\x02" + huge, "the data ends"),
            ("null", b"\x02\x12" + huge, "the data ends"),
            ("null", b"\x02\x0c" + b"\xfe\xff\x7f" * 2, "values that take no bytes"),
            ("long", b"\x00\x02\x00", "more follows its 0 records"),
        ]:
            self.write("t.avro", record(a={"type": "array", "items": items}), [])
            header = file.read_bytes()
            file.write_bytes(header + block + header[-16:])
            self.assertIn(cause, self.select(1))
        self.write("t.avro", record(a={"type": "enum", "name": "E", "symbols": ["x" * 10**6]}), [])
        header = file.read_bytes()
        file.write_bytes(header + b"\xd0\x0f" * 2 + bytes(1000) + header[-16:])
        self.assertIn("more than 512 MiB once decoded", self.select(1))


if __name__ == "__main__":
    unittest.main()
