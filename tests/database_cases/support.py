"""The list of cases, and what several of them set up."""

from collections.abc import Callable
from typing import Any

from databases import BRANDS, Database
from program import Program

Test = Callable[[Any, Program], None]
TESTS: list[tuple[Test, tuple[str, ...]]] = []


def on(*brands: str) -> Callable[[Test], None]:
    return lambda test: TESTS.append((test, brands or tuple(BRANDS)))


def write_job(program: Program, source: dict[str, Any], **mapping: Any) -> None:
    vertices = [{"label": "t", "source": "t", "id": "id", **mapping}]
    program.write("job.yaml", {"into": "job.graph", "sources": {"t": source}, "vertices": vertices})


def fill_numbers(database: Database, count: int, key: str) -> None:
    database.sql(
        f"CREATE TABLE t (id INTEGER {key}, note VARCHAR(300)); INSERT INTO t WITH RECURSIVE n(i) AS "
        f"(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) SELECT i, '{'x' * 200}' || i FROM n"
    )
