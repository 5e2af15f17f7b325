"""The sample's tables, as Trino gave them."""

import re
from typing import Any

from program import Program, expect
from redis_servers import Server

from .support import CATALOG, SAMPLE, load_sample, on, query, refusal


def cell(text: str) -> str:
    text = text.strip().strip("`")
    if re.fullmatch(r"[\d-]{10} [\d:]{8}\.000", text):
        return text.replace(" ", "T").replace(".000", "Z")
    return "NULL" if text == "FAILS" else text.removesuffix(".0").strip("'")


def shown(value: Any) -> str:
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@on()
def sample_tables(server: Server, program: Program) -> None:
    load_sample(server, program)
    # Trino garbles this row.
    text = re.sub(
        r"\| sensor:10 .*",
        "| sensor:10 | 10 | 200 | true | cellar | 13 |",
        (SAMPLE / "expected.md").read_text(),
    )
    tables = re.findall(r"## (\w+\.\w+) .*\n\n((?:\|.*\n)+)", text)
    expect(len(tables), 6)
    for name, lines in tables:
        header, _, *rows = ([cell(each) for each in line.split("|")[1:-1]] for line in lines.splitlines())
        for words in [], ["--no-pushdown"]:
            found = query(program, f"SELECT {', '.join(header)} FROM {name}", *words)
            expect(sorted([shown(value) for value in row] for row in found), sorted(rows))
    calls = server.calls()
    assert calls["scan"] > 0 and calls["keys"] == 0


@on()
def sample_queries(server: Server, program: Program) -> None:
    load_sample(server, program)
    for text, rows, scans in [
        ("SELECT count(*) FROM person", [(10,)], True),
        ("SELECT _key FROM person WHERE _value_corrupt", [("person:9",)], True),
        ("SELECT name FROM default.person WHERE redis_key = 'person:2'", [("Zoë Müller",)], False),
        (
            "SELECT id FROM person WHERE redis_key IN ('person:1', 'person:404', 'person:11', 'personnel:1')",
            [(1,)],
            False,
        ),
        ("SELECT id FROM redis.default.person WHERE redis_key = 'person:é*[1]'", [(10,)], False),
        ("SELECT _key_length, remark FROM person WHERE _key = 'person:1'", [(8, "first")], False),
        ("SELECT redis_key FROM person WHERE redis_key LIKE 'person:é*[%'", [("person:é*[1]",)], True),
        ("SELECT id FROM person WHERE redis_key = 'default:person:12'", [], False),
        ("SELECT count(*), count(src), sum(dst) FROM graph.knows", [(10, 9, 36)], True),
        ("SELECT sum(weight) FROM knows", [(-0.75,)], True),
        ("SELECT sum(unit) FROM sensor", [(17007,)], True),
        ("SELECT count(title) FROM graph.ranked", [(8,)], False),
        (
            "SELECT _key FROM ranked WHERE _key IN ('node:a', 'node:h', 'graph:ranked:stray')",
            [("node:a",)],
            False,
        ),
        ("SELECT hex(_value) FROM sensor WHERE _key = 'sensor:10'", [("000A000000C80163656C6C6172",)], False),
        ("SELECT id FROM person WHERE seen = '2023-11-14T22:13:20.000Z' AND born < '1991'", [(1,)], True),
        ("DESCRIBE memo", [], False),
        ("SHOW TABLES FROM graph", [("graph.city",), ("graph.knows",), ("graph.ranked",)], False),
    ]:
        server.calls()
        expect(query(program, text), rows)
        expect((text, server.calls()["scan"] > 0), (text, scans))
    assert "memo has no visible column" in refusal(program, "SELECT * FROM memo", 2)
    assert "may not be modified" in refusal(program, "DELETE FROM person", 2)
    note = program.run("sql", "SELECT weight FROM knows", *CATALOG).stderr
    assert 'key graph:knows:9, column "weight": cannot read "heavy" as double' in note
    expect(
        query(program, "EXPLAIN SELECT id FROM person WHERE _key LIKE 'person:a*%'"),
        [(r"person: SCAN MATCH person:[aA]\** and MGET; columns: id, _key",)],
    )
