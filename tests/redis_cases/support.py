import json
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from databases import SERVERS
from program import Program
from redis_servers import Server
from suite import Suite

SUITE = Suite()
on = SUITE.on
SAMPLE = Path(__file__).parent.parent / "redis-sample"
CATALOG = ["--catalog", "redis.properties"]


def write_catalog(program: Program, port: int, *lines: str) -> None:
    usual = [
        f"redis.nodes=127.0.0.1:{port}",
        "redis.table-description-dir=tables",
        "redis.key-prefix-schema-table=true",
    ]
    program.write("redis.properties", "\n".join(["connector.name=redis", *usual, *lines]))


def field(name: str, sql_type: str, mapping: str | None = None, **more: Any) -> dict[str, Any]:
    return {"name": name, "type": sql_type, "mapping": name if mapping is None else mapping, **more}


def describe(
    program: Program, table: str, form: str, fields: list[Any], key: Any = None, **more: Any
) -> None:
    (program.folder / "tables").mkdir(exist_ok=True)
    key = key or {"dataFormat": "raw", "fields": [{"name": "k", "type": "varchar"}]}
    value = {"dataFormat": form, "fields": fields, **more}
    program.write(f"tables/{table}.json", {"tableName": table, "key": key, "value": value})


def fill(server: Server, values: Iterable[tuple[Any, Any]]) -> None:
    """A value that is not text is stored as JSON."""
    pipeline = server.client.pipeline(transaction=False)
    for key, value in values:
        pipeline.set(key, value if isinstance(value, str | bytes) else json.dumps(value))
    pipeline.execute()


def numbers(server: Server, program: Program, count: int, *lines: str) -> None:
    fill(server, ((f"t:{n}", {"n": n}) for n in range(count)))
    describe(program, "t", "json", [field("n", "bigint")])
    write_catalog(program, server.port, *lines)


def load_sample(server: Server, program: Program) -> None:
    with (SAMPLE / "load.txt").open() as commands:
        client = [SERVERS / "bin/redis-cli", "-c", "-p", str(server.port)]
        subprocess.run(client, stdin=commands, capture_output=True, check=True)
    shutil.copytree(SAMPLE / "tables", program.folder / "tables")
    program.write(
        "redis.properties", (SAMPLE / "redis.properties").read_text().replace("7391", str(server.port))
    )


def query(program: Program, text: str, *words: str) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in program.rows("sql", text, *CATALOG, *words)]


def refusal(program: Program, text: str, status: int) -> str:
    done = program.run("sql", text, *CATALOG, status=status)
    assert done.stdout == ""
    return done.stderr
