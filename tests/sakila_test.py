"""The Sakila data in a real database, against every figure of its expected.md. The argument is the brand."""

import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from databases import BRANDS, Database
from program import Program, expect
from run_case import DATA, PROJECT, SKIPPED

SAKILA = DATA / "sakila"
POSTGRESQL_TYPES = {
    r"\w*INT( UNSIGNED)?$|YEAR": "INTEGER",
    "DATETIME": "TIMESTAMP",
    r"(ENUM|SET)\(.*": "TEXT",
    "BLOB": "BYTEA",
    " BINARY": "",
}
SQLITE_TYPES = {r"(ENUM|SET)\(.*": "TEXT", " BINARY": ""}


@dataclass
class Column:
    name: str
    type: str
    is_key: bool
    parent: str


def read_schema() -> dict[str, list[Column]]:
    tables = {}
    for name, text in re.findall(r"### (\w+) \(.*?\n\n(.*?)\n\n", (SAKILA / "schema.md").read_text(), re.S):
        cells = [[cell.strip(" ?") for cell in line.split("|")[1:4]] for line in text.splitlines()[2:]]
        tables[name] = [Column(a.strip("*"), b, "*" in a, c[3:].partition(".")[0]) for a, b, c in cells]
    return tables


def read_rows(table: str) -> list[list[str | None]]:
    cell = re.compile(r'(?:^|,)("[^"]*"|[^,]*)')
    lines = (SAKILA / f"{table}.csv").read_text().splitlines()[1:]
    return [[text.strip('"') if text else None for text in cell.findall(line)] for line in lines]


def fill(database: Database, tables: dict[str, list[Column]]) -> None:
    def type_of(column: Column) -> str:
        name = column.type
        for pattern, other in {"mysql": {}, "sqlite": SQLITE_TYPES}.get(
            database.brand, POSTGRESQL_TYPES
        ).items():
            name = re.sub(pattern, other, name)
        return name

    def literal(column: Column, text: str | None) -> str:
        return "NULL" if text is None else database.blob(text) if column.type == "BLOB" else f"'{text}'"

    statements, later = ["BEGIN"], []
    for table, columns in tables.items():
        parts = [f'"{column.name}" {type_of(column)}' for column in columns]
        parts.append(f"PRIMARY KEY ({', '.join(column.name for column in columns if column.is_key)})")
        keys = [f"FOREIGN KEY ({c.name}) REFERENCES {c.parent} ({c.parent}_id)" for c in columns if c.parent]
        if database.brand == "sqlite":
            parts += keys
        elif keys:
            later.append(f"ALTER TABLE {table} ADD {', ADD '.join(keys)}")
        rows = (", ".join(map(literal, columns, row)) for row in read_rows(table))
        statements += [
            f"CREATE TABLE {table} ({', '.join(parts)})",
            f"INSERT INTO {table} VALUES ({'), ('.join(rows)})",
        ]
    database.sql(";\n".join([*statements, *later, "COMMIT"]))


def as_in_csv(value: Any) -> str | None:
    if isinstance(value, list):
        return ",".join(value)
    if isinstance(value, bool):
        return str(int(value))
    return None if value is None else re.sub(r"^(\d{4}-\d\d-\d\d)T(.{8})Z$", r"\1 \2", str(value))


def expected_counts(part: int) -> list[dict[str, int]]:
    """The vertex and the edge table of that part of expected.md."""
    text = (SAKILA / "expected.md").read_text().split("\n## ")[part]
    tables = re.findall(r"\| count \| SQL \|\n.*?\n(.*?)\n\n", text, re.S)
    return [
        {name: int(count) for name, count in re.findall(r"^\| \**(.*?)\** \| \**(\d+)", table, re.M)}
        for table in tables
    ]


def check_automatic(program: Program, tables: dict[str, list[Column]]) -> None:
    vertices, edges = expected_counts(1)
    info = program.info()
    expect(info["vertices"] | {"total": sum(info["vertices"].values())}, vertices)
    labels = {re.sub(r"(_id ->|:).*", "", name).replace(".", "_"): count for name, count in edges.items()}
    expect(info["edges"] | {"total": sum(info["edges"].values())}, labels)

    for table, columns in tables.items():
        rows = read_rows(table)
        if table not in vertices:
            loaded = program.rows("export", "job.graph", "--edges", table)
            expect(sorted([as_in_csv(value) for value in edge.values()] for edge in loaded), sorted(rows))
            continue
        loaded = list(program.vertices(table).values())
        for index, column in enumerate(columns):
            values = {
                str(vertex["_id"]): as_in_csv(vertex["_id" if column.is_key else column.name])
                for vertex in loaded
            }
            if column.type != "BLOB":
                expect(values, {row[0]: row[index] for row in rows})
            if column.parent:
                pairs = sorted((int(str(row[0])), int(parent)) for row in rows if (parent := row[index]))
                expect(program.pairs(f"{table}_{column.name[:-3]}"), pairs)

    expect(len(program.vertices("staff")[1]["picture"]), 48488)  # 36,365 bytes in base64
    expect(Counter(actor for actor, _ in program.pairs("film_actor")).most_common(1), [(107, 42)])
    steps = [
        dict(program.pairs(label))
        for label in ("payment_rental", "rental_inventory", "inventory_film", "film_category")
    ]
    revenue: dict[Any, list[Decimal]] = {}
    for at, payment in program.vertices("payment").items():
        for step in steps:
            at = step.get(at)
        revenue.setdefault(at, []).append(Decimal(payment["amount"]))
    best = max(revenue, key=lambda category: sum(revenue[category]))
    expect(
        (program.vertices("category")[best]["name"], len(revenue[best]), sum(revenue[best])),
        ("Sports", 1179, Decimal("5314.21")),
    )


def check_trade(program: Program) -> None:
    vertices, edges = expected_counts(2)
    info = program.info("trade")
    expect(
        [len(info["vertices"]), info["vertices"]["trade"], sum(info["vertices"].values())],
        [12, vertices["trade"], vertices["total"]],
    )
    own = [
        info["edges"][label]
        for label in ("rented", "paid", "rented_by_staff", "paid_to_staff", "trade_inventory")
    ]
    expect([*own, sum(info["edges"].values()) - sum(own), sum(info["edges"].values())], list(edges.values()))
    expect(len(info["edges"]), 19)
    names = [
        name for kind in info["schema"].values() for label in kind.values() for name in label["properties"]
    ]
    expect([name for name in names if "_" in name], [])

    trades = {
        id_: {name: as_in_csv(value) for name, value in trade.items()}
        for id_, trade in program.vertices("trade", "trade").items()
    }
    spots = (SAKILA / "expected.md").read_text().split("\n## ")[2]
    listed = re.findall(r"^ +- id = (\d+), (.*)", spots, re.M)
    expect(len(listed), 7)
    for id_, text in listed:
        values = {
            name: None if value == "NULL" else value.strip("`")
            for name, value in re.findall(r"(\w+) = ([^,]+)", text)
        }
        expect({name: trades[int(id_)][name] for name in values}, values)
    expect(sum(trade["returnDate"] is None for trade in trades.values()), 188)
    expect(
        sum(trade["rentalStaffId"] not in (None, trade["paymentStaffId"]) for trade in trades.values()), 8078
    )
    expect(sum(Decimal(str(trade["amount"])) for trade in trades.values()), Decimal("67416.51"))
    staff = [(each["firstName"], each["email"]) for each in program.vertices("staff", "trade").values()]
    expect(staff, [("Mike", "Mike.Hillyer@example.org"), ("Jon", "Jon.Stephens@example.org")])
    expect(program.vertices("customer", "trade")[1]["email"], "MARY.SMITH@sakilacustomer.org")
    rented, paid = (
        {to for start, to in program.pairs(label, "trade") if start == 16} for label in ("rented", "paid")
    )
    expect((len(rented), len(paid), len(rented | paid)), (28, 29, 29))


def check_second_load(program: Program, database: Database) -> None:
    assert not program.load()["changed"]
    database.sql(
        "DELETE FROM payment WHERE customer_id = 7; DELETE FROM film_actor WHERE actor_id = 5; "
        "DELETE FROM actor WHERE actor_id = 5;"
        "UPDATE film SET original_language_id = 2, description = NULL WHERE film_id < 9; "
        "UPDATE rental SET staff_id = 2 WHERE rental_id < 99;"
        "UPDATE payment SET rental_id = NULL WHERE payment_id = 1; "
        "INSERT INTO country VALUES (200, 'Atlantis', '2020-01-01 00:00:00')"
    )
    expect(program.load()["version"], 2)
    program.load("--into", "fresh")
    expect(program.contents("job.graph"), program.contents("fresh"))
    expect(program.info()["vertices"]["actor"], 199)
    program.run("verify", "job.graph")


def main(folder: Path) -> None:
    tables = read_schema()
    program = Program(folder / "work")
    with BRANDS[sys.argv[1]](folder) as database:
        database.use("sakila")
        fill(database, tables)
        program.run("init", database.url())
        program.load()
        check_automatic(program, tables)
        program.load(
            "--into", "trade", "--set", f"DATABASE={database.url()}", job=PROJECT / "examples/trade/job.yaml"
        )
        check_trade(program)
        check_second_load(program, database)


if __name__ == "__main__":
    if not SAKILA.exists():
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory(prefix="edgemill-sakila-") as name:
        main(Path(name))
