"""The prompt, and the extension in other SQLite clients."""

import os
import pty
import select
import sqlite3
import subprocess
import time
from pathlib import Path

from databases import SERVERS, call
from program import Program, expect
from redis_servers import Server
from sanitizers import HOSTING

from .support import CATALOG, describe, field, load_sample, numbers, on

EXTENSION = Path(os.environ["BUILD"]) / "lib/edgemill_sqlite"


class Terminal:
    def __init__(self, program: Program) -> None:
        self.screen, terminal = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", "edgemill", "sql", *CATALOG],
            cwd=program.folder,
            env=program.environment | {"TERM": "xterm"},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        self.type("", "sql> ")

    def type(self, keys: str, *awaited: str) -> None:
        # A line editor may drop what comes before it is ready.
        time.sleep(0.2)
        os.write(self.screen, keys.encode())
        shown = b""
        for text in awaited:
            while text.encode() not in shown:
                assert select.select([self.screen], [], [], 20)[0], f"no {text!r} in {shown!r}"
                shown += os.read(self.screen, 1 << 16)
            shown = shown.partition(text.encode())[2]

    def leave(self) -> None:
        self.type("\x04")
        expect(self.process.wait(20), 0)
        os.close(self.screen)


@on("redis7")
def prompt(server: Server, program: Program) -> None:
    numbers(server, program, 100, "redis.table-description-interval=1")
    terminal = Terminal(program)
    terminal.type("SELECT m FROM t;\n", "no such column: m", "sql> ")
    describe(program, "t", "json", [field("m", "bigint", "n")])
    terminal.type("SELECT 'half\n", "-> ")
    terminal.type("\x03", "sql> ")
    terminal.type(
        "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i FROM r) SELECT count(*) FROM r;\n", "FROM r;"
    )
    terminal.type("\x03", "interrupted", "sql> ")
    terminal.type("SELECT sum(m)\nFROM t;\n", "4950", "sql> ")
    terminal.leave()
    terminal = Terminal(program)
    terminal.type("\x1b[A\n", "4950", "sql> ")
    terminal.leave()


@on("redis7", "cluster")
def extension(server: Server, program: Program) -> None:
    load_sample(server, program)
    script = f""".load {EXTENSION}
        SELECT edgemill_attach('catalog=redis.properties');
        SELECT name FROM graph.knows k JOIN person p ON p._key = 'person:' || k.dst
        WHERE label = 'colleague';"""
    client = ["env", *map("=".join, HOSTING.items()), SERVERS / "bin/sqlite3", "-bail"]
    expect(call(client, script, cwd=program.folder), "6\nZoë Müller\n")

    catalog = f"catalog='{program.folder}/redis.properties'"
    database = sqlite3.connect(":memory:")
    database.enable_load_extension(True)
    database.load_extension(str(EXTENSION))
    database.execute(f"CREATE VIRTUAL TABLE temp.p USING edgemill({catalog}, table=person)")
    server.calls()
    for name in "Bo", "Cy":
        server.client.set("person:4", f'{{"name": "{name}"}}')
        expect(database.execute("SELECT name FROM p WHERE _key = ?", ["person:4"]).fetchall(), [(name,)])
    expect(server.calls()["scan"], 0)
    try:
        database.execute(f"CREATE VIRTUAL TABLE temp.q USING edgemill({catalog}, table=persn)")
        raise AssertionError("a wrong name was taken")
    except sqlite3.OperationalError as error:
        assert 'did you mean "person"' in str(error)
    database.close()
