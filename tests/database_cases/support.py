"""The list of cases, and what several of them set up."""

from typing import Any

from databases import Database
from program import Program
from suite import Suite

SUITE = Suite()
on = SUITE.on


def write_job(program: Program, source: dict[str, Any], **mapping: Any) -> None:
    vertices = [{"label": "t", "source": "t", "id": "id", **mapping}]
    program.write("job.yaml", {"into": "job.graph", "sources": {"t": source}, "vertices": vertices})


def fill_numbers(database: Database, count: int, key: str) -> None:
    database.sql(
        f"CREATE TABLE t (id INTEGER {key}, note VARCHAR(300)); INSERT INTO t WITH RECURSIVE n(i) AS "
        f"(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) SELECT i, '{'x' * 200}' || i FROM n"
    )
