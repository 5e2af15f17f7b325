"""Whatever goes wrong, nothing is lost or doubled."""

import json
import random
import subprocess
import time

from graph_servers import GraphServer, Neo4j
from loopback import Relay, wait_until
from program import Program, expect

from .support import end, expect_same, on, stored, write_job, write_lines

ROWS = 24_000


def write_payments(program: Program) -> None:
    """Keyless edges and sums, which a second write would double, in many blocks and with a hub."""
    dice = random.Random(8)
    rows = (
        {"a": int(dice.paretovariate(0.6)) % 300, "b": dice.randrange(300), "sum": n % 5, "filler": "x" * 200}
        for n in range(ROWS)
    )
    write_lines(program, "rows.jsonl", rows)
    ends = {
        "source": "rows",
        "from": end("account", "a"),
        "to": end("account", "b"),
        "properties": {"sum": "int64"},
    }
    accounts = {
        "label": "account",
        "source": "rows",
        "id": "b",
        "id_type": "int64",
        "properties": {"sum": "int64"},
        "update": {"sum": "sum"},
    }
    write_job(
        program,
        [accounts],
        [ends | {"label": "paid"}, ends | {"label": "total", "key": [], "update": {"sum": "sum"}}],
        max_rate={"rows": 12_000},
    )
    program.load("--into", "job.graph")


def start(program: Program, url: str) -> subprocess.Popen[str]:
    command = ["edgemill", "load", "job.yaml", "--into", url]
    return subprocess.Popen(
        command, cwd=program.folder, env=program.environment, stderr=subprocess.PIPE, encoding="utf-8"
    )


def ends_within(load: subprocess.Popen[str], seconds: float) -> bool:
    try:
        messages = load.communicate(timeout=seconds)[1]
    except subprocess.TimeoutExpired:
        return False
    assert load.returncode == 0, messages
    return True


@on()
def kills(server: GraphServer, program: Program) -> None:
    write_payments(program)
    dice = random.Random(9)
    count = 0
    while not ends_within(load := start(program, server.url()), dice.uniform(0.3, 2.5) + count):
        load.kill()
        load.communicate()
        count += 1
    assert count >= 2
    expect_same(server.contents(), stored(program, "job.graph"))


@on()
def lost_answers(server: GraphServer, program: Program) -> None:
    write_payments(program)
    relay = Relay(server.port, 15_000, 8)
    expect(program.load("--into", server.url(relay.port))["loaded"], 3 * ROWS)
    assert relay.cuts >= 5
    expect_same(server.contents(), stored(program, "job.graph"))


@on()
def restart(server: GraphServer, program: Program) -> None:
    write_payments(program)
    load = start(program, server.url())
    wait_until(lambda: any(program.folder.glob("*.state/ledger.db")))
    time.sleep(3)
    assert load.poll() is None
    server.kill()
    server.start()
    assert ends_within(load, 300)
    expect_same(server.contents(), stored(program, "job.graph"))


@on()
def bad_row_in_each_batch(server: GraphServer, program: Program) -> None:
    """Only the server knows that they are bad: Neo4j holds no null in a list, and HugeGraph no such id."""
    is_neo4j = isinstance(server, Neo4j)

    def is_bad(n: int) -> bool:
        return n % 97 == 5

    rows = [
        {
            "id": f"\x01{n}" if is_bad(n) and not is_neo4j else f"v{n}",
            "tags": [None if is_bad(n) and is_neo4j else "a"],
        }
        for n in range(3000)
    ]
    write_lines(program, "rows.jsonl", rows)
    write_job(
        program,
        [{"label": "t", "source": "rows", "id": "id", "properties": {"tags": "list<string>"}}],
        [],
        client={"batch": 100},
    )
    program.load("--into", server.url(), "--state", "state", status=3)
    rejects = program.rows("rejects", "state")
    expect([row["line"] - 1 for row in rejects], list(filter(is_bad, range(3000))))
    assert all(row["reason"].startswith("the server refused it") for row in rejects)
    expect(
        sorted(json.loads(row)["_id"] for row in server.contents()["vertices t"]),
        sorted(f"v{n}" for n in range(3000) if not is_bad(n)),
    )
