"""Pushing down changes the commands, and never the rows."""

import random
import sqlite3
from collections import Counter
from typing import Any

from program import Program, expect
from redis_servers import Server

from .support import CATALOG, describe, field, fill, numbers, on, query, write_catalog

PIECES = ["a", "A", "b", "1", "7", "07", "*", "?", "[", "]", "\\", "%", "_", ":", "é", "{x}", "'"]
TABLES = ["s", "h", "z"]


def literal(value: Any) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def make_tables(
    server: Server, program: Program, dice: random.Random, oracle: sqlite3.Connection
) -> list[str]:
    """Three tables with the same columns, and a copy of each in plain SQLite."""
    tails = sorted({"".join(dice.choices(PIECES, k=dice.randint(1, 4))) for _ in range(250)})
    keys = [f"{table}:{tail}" for table in TABLES for tail in tails]
    columns = [field("n", "bigint"), field("other", "varchar")]
    parts = [{"name": "tail", "type": "varchar", "mapping": "2"}, {"name": "short", "type": "varchar(4)"}]
    describe(program, "s", "json", columns, {"dataFormat": "raw", "fields": parts})
    describe(program, "h", "hash", columns, {"dataFormat": "raw", "fields": parts})
    describe(
        program,
        "z",
        "json",
        [*columns, field("tail", "varchar"), field("short", "varchar")],
        {"dataFormat": "zset", "name": "members"},
    )
    for table in TABLES:
        oracle.execute(f"CREATE TABLE {table} (_key TEXT, tail TEXT, short TEXT, n INTEGER, other TEXT)")
    for key in keys:
        table = key[0]
        row = {
            "tail": key[2:],
            "short": key[:4],
            "n": dice.choice([None, *range(9)]),
            "other": dice.choice([None, *dice.sample(keys, 3)]),
        }
        # Some keys have the wrong type, and some of the sorted set's are not its members.
        is_row = dice.random() < 0.9
        if (table == "h") == is_row:
            server.client.hset(key, mapping={name: value for name, value in row.items() if value is not None})
        else:
            fill(server, [(key, row)])
        if table == "z" and (is_row := is_row and dice.random() < 0.9):
            server.client.zadd("members", {key: dice.randint(0, 3)})
        if is_row:
            oracle.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", (key, *row.values()))
    return keys


def condition(dice: random.Random, keys: list[str], alias: str, depth: int = 0) -> str:
    name = dice.choice(["_key", "_key", "tail", "short"])
    column = f"{alias}.{name}"

    def value() -> Any:
        key = dice.choice(keys)
        return 7 if dice.random() < 0.1 else {"_key": key, "tail": key[2:], "short": key[:4]}[name]

    start = str(value())[: dice.randint(0, 4)]
    if depth < 2 and dice.random() < 0.35:
        sides = (condition(dice, keys, alias, depth + 1) for _ in range(2))
        return f"({dice.choice([' AND ', ' OR ']).join(sides)})"
    return dice.choice(
        [
            f"{column} = {literal(value())}",
            f"{column} = {literal(str(value()).upper())} COLLATE NOCASE",
            f"{column} IN ({', '.join(literal(value()) for _ in range(dice.randint(2, 30)))}, NULL)",
            f"{column} IN (SELECT upper(other) COLLATE NOCASE FROM s)",
            f"{column} NOT IN ({literal(value())})",
            f"{column} IN (SELECT {dice.choice(['other', 'n', 'tail'])} FROM {dice.choice(TABLES)})",
            f"{column} LIKE {literal(dice.choice([start, start.swapcase()]).replace('É', 'é') + '%')}",
            f"{column} GLOB {literal(start + '*')}",
            f"{column} >= {literal(start)}",
            f"{alias}.n = {dice.randint(0, 9)}",
            f"{alias}.other IS NULL",
        ]
    )


def random_query(dice: random.Random, keys: list[str]) -> str:
    first, second = dice.choice(TABLES), dice.choice(TABLES)
    where, inner = condition(dice, keys, "a"), condition(dice, keys, "b")
    link = dice.choice(
        [
            "b._key = a.other",
            f"b._key = '{second}:' || a.tail",
            "b.tail = a.tail",
            "b.tail = a.n",
            "b.other IS a.other AND b.n = a.n",
            f"(b._key = a.other OR (b._key LIKE '{second}:a%' AND b.n = a.n))",
            "b.short = a.short AND b.n = a.n",
            "(b._key = a.other OR b.other = a._key)",
        ]
    )
    join = dice.choice(["JOIN", "LEFT JOIN", "CROSS JOIN", "FULL JOIN"])
    return dice.choice(
        [
            f"SELECT {dice.choice(['_key', '_key, n', 'other', 'count(*)'])} FROM {first} a WHERE {where}",
            f"SELECT _key, n FROM {first} a WHERE {where} ORDER BY _key LIMIT 5 OFFSET 2",
            f"SELECT count(*) FROM (SELECT n FROM {first} LIMIT {dice.randint(0, 300)} OFFSET 3)",
            f"SELECT a._key, b.n FROM {first} a {join} {second} b ON {link} WHERE {where} OR a._key IS NULL",
            f"SELECT a._key, b._key FROM {first} a {join} {second} b ON {link} AND {inner}",
            f"SELECT _key, (SELECT max(b.n) FROM {second} b WHERE {link}) FROM {first} a WHERE {where}",
        ]
    )


@on()
def random_queries(server: Server, program: Program) -> None:
    dice = random.Random(7)
    oracle = sqlite3.connect(":memory:")
    keys = make_tables(server, program, dice, oracle)
    write_catalog(program, server.port, "redis.scan-count=40", "redis.max-keys-per-fetch=7")
    queries = [random_query(dice, keys) for _ in range(400)]
    script = "".join(f"SELECT {i} AS query, * FROM ({text});\n" for i, text in enumerate(queries))
    for words in [], ["--no-pushdown"]:
        found: list[Counter[Any]] = [Counter() for _ in queries]
        for number, *row in query(program, script, *words):
            found[number][tuple(row)] += 1
        for text, rows in zip(queries, found, strict=True):
            wanted = Counter(oracle.execute(text))
            assert rows == wanted, f"{text} {words}\n extra {rows - wanted}\n missing {wanted - rows}"
    assert sum(map(bool, found)) > 300


@on()
def fewer_commands(server: Server, program: Program) -> None:
    numbers(server, program, 6000)
    program.write("wanted.csv", "n\n" + "".join(f"{n * 7 % 6500}\n" for n in range(3000)))
    program.write("job.yaml", "sources: {wanted: {path: wanted.csv}}")

    def calls(text: str, rows: list[Any]) -> Counter[str]:
        server.calls()
        expect(query(program, text, "--job", "job.yaml"), rows)
        return server.calls()

    counting = calls("SELECT count(*) FROM t", [(6000,)])
    expect(counting["mget"] + counting["get"], 0)
    expect(calls("SELECT count(*) FROM t WHERE k LIKE 'u%'", [(0,)])["scan"], 0)
    limited = calls("SELECT n >= 0 FROM t LIMIT 2", [(1,), (1,)])
    assert limited["scan"] <= 6 and limited["get"] < 30
    matches = sum(n * 7 % 6500 < 6000 for n in range(3000))
    joined = calls("SELECT count(t.n) FROM wanted JOIN t ON t.k = 't:' || wanted.n", [(matches,)])
    assert joined["scan"] == 0 and joined["mget"] < 15 and joined["get"] < 3500, joined
    for text in (
        "SELECT count(t.n) FROM wanted LEFT JOIN t ON t.n = wanted.n",
        "SELECT sum((SELECT count(*) FROM t WHERE t.n = wanted.n)) FROM wanted",
        "SELECT count(*) FROM wanted WHERE EXISTS (SELECT 1 FROM t WHERE t.n + 0 = wanted.n)",
    ):
        expect(calls(text, [(matches,)])["scan"], counting["scan"])
    either = "t.k = 't:' || wanted.n OR (t.k LIKE 't:1%' AND t.n = wanted.n)"
    assert (
        calls(f"SELECT count(t.n) FROM wanted LEFT JOIN t ON {either}", [(matches,)])["scan"]
        <= counting["scan"]
    )
    fixed = calls("SELECT count(t.n) FROM wanted LEFT JOIN t ON t.k IN ('t:1', 't:2')", [(6000,)])
    assert fixed["mget"] + fixed["get"] <= 2
    plan = program.run("sql", "EXPLAIN SELECT b.n FROM t a JOIN t b ON b.k = 't:' || a.n", *CATALOG).stdout
    assert "look up k = a value, in batches" in plan
