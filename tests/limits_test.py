"""Each limit of docs/limits.md that an input can reach: what is just under it loads, and what is far past it
is refused in words, within a cap on memory."""

import base64
import bz2
import functools
import gzip
import json
import lzma
import os
import struct
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

from sanitizers import IS_SANITIZED

MIB = 1 << 20
# An Arrow stream of 1,234 zeros in the int64 column "id", compressed with zstd.
ARROW_STREAM = zlib.decompress(
    base64.b64decode(
        "eNp1UDsKAjEUnMSYLJJiiy0WFLFQsfMKXkCwtLSw8QaewMZmj+AlvIj3kTjv+dAFcWDej8m8JKWUcgZQQzBCRsQQFSvCBfZg"
        "VzEGixyTjZ5pOItIqqrNw3nJE9MKPHk6ik8mk/qIcMPA9eVmfoKM1m6Q1RWDoF4zfJEx5a7w0ezIOdmSj9AT0kn2Rdvn8R/j"
        "Xu1+fIBu+c6r+/p56BZb/TGH6yXtdS7vkPwCNmIYgQ=="
    )
)
# Another, of 2,048 rows whose column "x" is one text of 256 KiB, in a dictionary.
ARROW_DICTIONARY = zlib.decompress(
    base64.b64decode(
        "eNp9UrtuwkAQnDsvthVcuEhBBIpQlIKOFjro0qTLB4CUJh1lPoefiJQiBZ/A/0TRZfbubJ8MZq3R3r7mdk52zrkzgBpqd6iQ"
        "Y4SSJ5oRCN03e9Rb4kDc+/4Ju3IUnKiZCfNmpLUVMSMEwQzxSZT8NFvG2g95tRzicJdyNbwaRV5b9zh1l4935ayIwnM2XGqk"
        "dqe4q1rFfYOyyjPDCjPACzpL96v9zCO9tDM74pmYRE2d5X6HPO6QYdgeop9H/5TUzAUvGl1YfC3/5uW2SUvXIW39qMEbd9/v"
        "DX7d+mQznrv3ON96j0z8+26Su/v6D4n+drEr+uWG/mlPP3rxNMnZi3uGY9W/Q/FK9caoeoyH6vrIbd2FfxD/Qew2MA=="
    )
)


def run(job: str, status: int, message: str = "", cap: int = 200) -> None:
    """Loads the job into a new graph. The cap is on peak memory, in MiB."""
    Path("job.yaml").write_text(job)
    words = ["edgemill", "load", "job.yaml", "--threads", "2", "--into", tempfile.mkdtemp(dir=".") + "/g"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
    peak = usage.ru_maxrss // 1024
    report = f"status {process.returncode}, {peak} MiB, {usage.ru_utime + usage.ru_stime:.2f} s: {job[:60]!r}"
    print(report, flush=True)
    assert process.returncode == status and message in output, f"{report}\n{output[:2000]}"
    assert len(output) < MIB, report
    assert IS_SANITIZED or peak <= cap, report


def job_for(path: str, source: str = "", mapping: str = "properties: []") -> str:
    vertex = f"{{label: v, source: s, id: id, {mapping}}}"
    return f"sources: {{s: {{path: {path}, {source}}}}}\nvertices: [{vertex}]\n"


def load(name: str, content: bytes, status: int, message: str = "", cap: int = 200, **job: str) -> None:
    Path(name).write_bytes(content)
    run(job_for(name, **job), status, message, cap)


@functools.cache
def packed_mib(unit: bytes) -> bytes:
    return gzip.compress(unit * (MIB // len(unit)))


def repeated(head: bytes, unit: bytes, mib: int, tail: bytes = b"") -> bytes:
    """Gzip streams one after another, so that this process never holds the text."""
    return gzip.compress(head) + packed_mib(unit) * mib + gzip.compress(tail)


def zstd_run(byte: bytes, mib: int) -> bytes:
    def block(is_last: bool) -> bytes:
        return (128 << 13 | 2 | is_last).to_bytes(3, "little") + byte

    return b"\x28\xb5\x2f\xfd\x00\x38" + block(False) * (8 * mib - 1) + block(True)


def number(value: int) -> bytes:
    """A signed integer as Avro and Thrift write it."""
    return varint(value << 1)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def avro(field: Any, block: bytes, codec: str = "null") -> bytes:
    def sized(text: bytes) -> bytes:
        return number(len(text)) + text

    schema = {
        "type": "record",
        "name": "r",
        "fields": [{"name": "id", "type": "long"}, {"name": "x", "type": field}],
    }
    header = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec.encode()]
    mark = b"0123456789abcdef"
    return (
        b"Obj\x01" + number(2) + b"".join(map(sized, header)) + b"\0" + mark + number(1) + sized(block) + mark
    )


def parquet(page_bytes: int = 8, depth: int = 0) -> bytes:
    """One row of the column "id", in a page that says how much it unpacks to. Beside it, records nest."""

    def i32(value: int, step: int = 1) -> bytes:
        return bytes([step << 4 | 5]) + number(value)

    def i64(value: int, step: int = 1) -> bytes:
        return bytes([step << 4 | 6]) + number(value)

    data = gzip.compress(bytes(8))
    page = (
        i32(0)
        + i32(page_bytes)
        + i32(len(data))
        + b"\x2c"
        + i32(1)
        + i32(0)
        + i32(3)
        + i32(3)
        + b"\0\0"
        + data
    )
    leaf = i32(2) + i32(0, 2) + b"\x18\x02id\0"
    group = i32(0, 3) + b"\x18\x01x" + i32(1) + b"\0"
    nodes = [b"\x48\x01r" + i32(2 if depth else 1) + b"\0", leaf] + (
        [group] * depth + [leaf] if depth else []
    )
    column = i32(2) + b"\x19\x15\0" + b"\x19\x18\x02id" + i32(2) + i64(1) + i64(len(page)) * 2 + i64(4, 2)
    chunk = i64(4, 2) + b"\x1c" + column + b"\0\0"
    rows = (b"\x19\x2c" + chunk * 2 if depth else b"\x19\x1c" + chunk) + i64(len(page)) + i64(1) + b"\0"
    footer = i32(1) + b"\x19\xfc" + varint(len(nodes)) + b"".join(nodes) + i64(1) + b"\x19\x1c" + rows + b"\0"
    return b"PAR1" + page + footer + struct.pack("<I", len(footer)) + b"PAR1"


def test_rows() -> None:
    lines = "format: lines"
    load("under.csv.gz", repeated(b"id,x\n1,", b"a", 63, b"\n"), 0, cap=600)
    load("endless.csv.gz", repeated(b"id,x\n1,", b"a", 4096), 1, "longer than 64 MiB", 400)
    load("quote.csv.gz", repeated(b'id,x\n1,"', b"a\n", 4096), 1, "not closed within 64 MiB", 400)
    load("blank.csv.gz", repeated(b"id\n1\n", b"\n", 64), 0, cap=400)
    load("under.txt.gz", repeated(b"id,x\n1,", b"a", 63, b"\n"), 0, cap=600, source=lines)
    load("over.txt.gz", repeated(b"id,x\n1,", b"a", 65, b"\n"), 1, "over 64 MiB", 400, source=lines)
    load("under.jsonl.gz", repeated(b'{"id":1,"x":"', b"a", 63, b'"}\n'), 0, cap=700)
    load("endless.jsonl.gz", repeated(b'{"id":1,"x":"', b"a", 4096), 1, "longer than 64 MiB", 400)
    load("endless.csv.zst", zstd_run(b"a", 4096), 1, "longer than 64 MiB", 400)
    load("endless.csv.bz2", bz2.compress(b"a" * MIB) * 4096, 1, "longer than 64 MiB", 400)
    load("endless.csv.xz", lzma.compress(b"a" * MIB, preset=0) * 4096, 1, "longer than 64 MiB", 400)


def test_columns() -> None:
    def table(width: int) -> bytes:
        return b"id" + b"".join(b",c%d" % i for i in range(1, width)) + b"\n1" + b",a" * (width - 1) + b"\n"

    def sparse(keys: int) -> bytes:
        return b"".join(b'{"id":%d,"k%d":1}\n' % (i, i) for i in range(1, keys))

    for source in ("", "format: lines"):
        load("under.csv", table(100_000), 0, cap=400, source=source)
        load("over.csv", table(100_001), 1, "more than 100000 columns", source=source)
        load(
            "wide.csv.gz", repeated(b"id", b",", 8, b"x\n"), 1, "more than 100000 columns", 300, source=source
        )
    load("keys.avro", avro({"type": "long"} | {f"k{i}": 1 for i in range(200_000)}, b"\2\0"), 1, "10000 keys")
    load("huge.avro", avro({"type": "long", "n": 10**400}, b"\2\0"), 1, "too large for a float")
    load("under.jsonl", sparse(10_000), 0)
    load("over.jsonl", sparse(10_001), 1, "more than 10000 different keys")
    load(
        "values.json.gz", repeated(b'{"id":1,"x":[', b"1,", 30, b"1]}"), 1, "more than 10000000 values", 1000
    )


def test_nesting() -> None:
    def row(depth: int) -> bytes:
        return b'{"id":1,"x":' + b"[" * (depth - 1) + b"1" + b"]" * (depth - 1) + b"}\n"

    def lists(depth: int) -> Any:
        return {"type": "array", "items": lists(depth - 1)} if depth else "long"

    def typed(depth: int) -> str:
        return job_for("flat.csv", mapping=f"properties: {{x: {'list<' * depth}int32{'>' * depth}}}")

    load("under.jsonl", row(32), 0, mapping="")
    load("over.jsonl", row(1_000_000), 1, "nest more than 32 deep")
    load("under.avro", avro(lists(32), b"\2\0"), 0, mapping="")
    load("over.avro", avro(lists(33), b"\2\0"), 0, "read as a string of JSON", mapping="")
    load("far.avro", avro(lists(200), b"\2\0"), 1, "nested more than 100 deep")
    load("under.parquet", parquet(depth=32), 0, mapping="")
    load("over.parquet", parquet(depth=33), 0, "read as a string of JSON", mapping="")
    load("far.parquet", parquet(depth=100_000), 1, "deep")
    run(typed(32), 0)
    run(typed(100_000), 2, "at most 32 deep")


def test_unpacking() -> None:
    refusal = "unpacks to more than 1 GiB"
    load("page.parquet", parquet(2**31 - 1), 1, refusal)
    load("under.arrows", ARROW_STREAM, 0)
    load(
        "over.arrows",
        ARROW_STREAM.replace(struct.pack("<q", 8 * 1234), struct.pack("<q", 8 << 30)),
        1,
        refusal,
    )
    load("words.arrows", ARROW_DICTIONARY, 0, mapping="rules: record.x = size(record.x)")
    load("block.avro", avro("long", zstd_run(b"\0", 4096), "zstandard"), 1, "more than 256 MiB", 700)
    load("copy.parquet.zst", zstd_run(b"a", 4096), 1, "would need a temporary copy")
    content = b"id\n1\n"
    for _ in range(6):
        content = gzip.compress(content)
    load("under.csv.gz", content, 0)
    with zipfile.ZipFile("over.zip", "w") as archive:
        archive.writestr("a.csv.gz", content)
    run(job_for("over.zip"), 1, "more than 6 layers")


def test_jobs() -> None:
    job = job_for("flat.csv")
    run(job + "#" * (4 * MIB - len(job)), 0)
    run(job + "#" * 4 * MIB, 2, "at most 4 MiB")
    run(job + "x-a: " + "[" * 63 + "]" * 63, 0)
    for deep in ("[" * 64 + "]" * 64, "[" * 4_000_000, "- " * 1_000_000):
        run(job + "x-a:\n  " + deep, 2, "nest more than 64 deep")
    doubling = "".join(f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
    run(job + "x-0: &a0 a\n" + doubling, 2, "with its aliases written out")
    run(job + f"x-0: &a {'a' * MIB}\nx-1: [{'*a, ' * 1000}]", 2, "with its aliases written out")
    run(job + "x-a:\n" + "- a\n" * 1_000_000, 2, "more than 500000 values")
    run(job + "".join(f"k{i}: 1\n" for i in range(20_000)), 2, 'has no key "k0"')
    alike = "sources: {s: flat.csv}\nvertices: [&v {label: v, source: s, id: unknown}"
    run(alike + ", *v" * 2_999 + "]", 2, '"unknown"')
    run(alike + ", *v" * 10_000 + "]", 2, "more than 10000 mappings")


def test_rules() -> None:
    def ruled(rule: str) -> str:
        return job_for("flat.csv", mapping=f"rules: {json.dumps(rule)}")

    run(ruled(f"record.y = '{'a' * 65_000}'"), 0)
    run(ruled(f"record.y = '{'a' * 1_000_000}'"), 2, "64 KiB")
    run(ruled("record.y = " + "(" * 30_000 + "1" + ")" * 30_000), 2, "deep")
    run(ruled("while (true) {}"), 1, "steps")
    run(ruled("record.y = su.repeat(record.id, 1000000000)"), 1, "MiB", 400)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TMPDIR"] = folder
        Path("flat.csv").write_text("id,x\n1,[]\n")
        for test in (test_rows, test_columns, test_nesting, test_unpacking, test_jobs, test_rules):
            test()


if __name__ == "__main__":
    main()
