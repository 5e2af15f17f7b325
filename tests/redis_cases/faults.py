"""Logins, servers that stop, and data that changes under a scan."""

import re
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable
from typing import Any

from databases import PASSWORD, SERVERS, call, make_certificate
from loopback import Relay, free_ports
from program import Program, expect
from redis_servers import Node, Server

from .support import CATALOG, describe, field, fill, numbers, on, query, refusal, write_catalog

TOTALS = "SELECT count(*), count(DISTINCT n) FROM t WHERE n >= 0"


def during_scan(
    node: Node, program: Program, command: str, action: Callable[[], Any]
) -> tuple[int, str, str]:
    """Acts once the query is under way, and holds the query still meanwhile."""
    node.client.config_resetstat()
    words = ["edgemill", "sql", TOTALS, *CATALOG]
    with subprocess.Popen(
        words, cwd=program.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while node.client.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0) < 300:
            assert process.poll() is None
        process.send_signal(signal.SIGSTOP)
        try:
            action()
        finally:
            process.send_signal(signal.SIGCONT)
        output, messages = process.communicate()
    return process.returncode, output.partition("\n")[2].strip(), messages


@on()
def logins(server: Server, program: Program) -> None:
    numbers(server, program, 10)
    rights = ["+@read", "+cluster|slots", "+asking"]
    for node in server.nodes:
        node.client.execute_command("ACL", "SETUSER", "reader", "on", f">{PASSWORD}", "~t:*", *rights)
        node.client.execute_command("ACL", "SETUSER", "narrow", "on", f">{PASSWORD}", "~t:1", *rights)
    write_catalog(program, server.port, "redis.user=reader", "redis.password=${ENV:PGPASSWORD}")
    expect(query(program, TOTALS), [(10, 10)])
    write_catalog(program, server.port, "redis.user=narrow", f"redis.password={PASSWORD}")
    assert "lacks a permission: NOPERM" in refusal(program, TOTALS, 1)
    write_catalog(program, server.port, "redis.user=reader", "redis.password=wr0ng-word")
    message = refusal(program, TOTALS, 1)
    assert "the login was refused" in message and "wr0ng" not in message
    write_catalog(program, server.port, "redis.database-index=99")
    assert "check redis.database-index" in refusal(program, TOTALS, 1)
    assert "not a URL" in program.run("sql", TOTALS, "--catalog", f"redis://a:{PASSWORD}@b", status=2).stderr
    closed = free_ports(1)[0]
    write_catalog(program, closed)
    assert f"127.0.0.1:{closed}" in refusal(program, TOTALS, 1)
    write_catalog(program, closed, f"redis.nodes=127.0.0.1:{closed}, 127.0.0.1:{server.port}")
    for _ in range(4):
        expect(query(program, TOTALS), [(10, 10)])


@on("redis7", "valkey")
def tls_and_passwords(server: Server, program: Program) -> None:
    folder = program.folder
    for name in "server", "client":
        make_certificate(folder, name)
    keytool = [shutil.which("keytool"), "-noprompt", "-storepass", "changeit"]
    call(
        [
            SERVERS / "bin/openssl",
            "pkcs12",
            "-export",
            "-in",
            "client.crt",
            "-inkey",
            "client.key",
            "-out",
            "key.p12",
            "-passout",
            "pass:changeit",
        ],
        cwd=folder,
    )
    call(
        [
            *keytool,
            "-importkeystore",
            "-srckeystore",
            "key.p12",
            "-srcstorepass",
            "changeit",
            "-destkeystore",
            "key.jks",
            "-deststoretype",
            "JKS",
        ],
        cwd=folder,
    )
    for name, kind in ("trust.p12", "PKCS12"), ("trust.jks", "JKS"):
        call(
            [*keytool, "-importcert", "-file", "server.crt", "-keystore", name, "-storetype", kind],
            cwd=folder,
        )
    port = free_ports(1)[0]
    options = [
        "--tls-port",
        port,
        "--tls-cert-file",
        folder / "server.crt",
        "--tls-key-file",
        folder / "server.key",
    ]
    with Node(folder, server.program, *options, "--tls-ca-cert-file", folder / "client.crt") as node:
        node.client.execute_command("SELECT", 3)
        node.client.set("t:1", '{"n": 1}')
        node.client.config_set("requirepass", PASSWORD)
        describe(program, "t", "json", [field("n", "bigint")])

        def stores(password: str = "changeit", **paths: str) -> None:
            lines = [
                f"redis.tls.{kind}-path={path}\nredis.tls.{kind}-password={password}"
                for kind, path in paths.items()
            ]
            write_catalog(
                program,
                port,
                "redis.tls.enabled=true",
                "redis.database-index=3",
                f"redis.password={PASSWORD}",
                *lines,
            )

        for key, trust in ("key.p12", "trust.p12"), ("key.jks", "trust.jks"), ("key.p12", "server.crt"):
            stores(keystore=key, truststore=trust)
            expect(query(program, TOTALS), [(1, 1)])
        stores(keystore="key.p12", truststore="client.crt")
        assert "redis.tls.truststore-path" in refusal(program, TOTALS, 1)
        stores(truststore="server.crt")
        assert "redis.tls.keystore-path" in refusal(program, TOTALS, 1)
        for key in "key.p12", "key.jks":
            stores("other", keystore=key)
            assert "the password does not open it" in refusal(program, TOTALS, 2)
        write_catalog(program, port)
        assert "redis.tls.enabled=true" in refusal(program, TOTALS, 1)
        write_catalog(program, node.port)
        assert "the server wants a password" in refusal(program, TOTALS, 1)


@on("redis7")
def server_stops(server: Server, program: Program) -> None:
    numbers(server, program, 30_000)
    write_catalog(program, Relay(server.port, 100_000, 2).port)
    assert "the connection was lost" in refusal(program, "SELECT * FROM t", 1)
    program.write(
        "job.yaml",
        "into: g\nsources: {t: {catalog: redis.properties, table: t}}\n"
        "vertices: [{label: t, source: t, id: n}]",
    )
    assert "the connection was lost" in program.run("load", "job.yaml", status=1).stderr
    expect(program.load()["created"], 30_000)
    with Server(program.folder, "redis7") as doomed:
        numbers(doomed, program, 30_000, "redis.scan-count=1", "redis.read-timeout=1s")
        node = doomed.nodes[0]
        status, output, message = during_scan(
            node, program, "scan", lambda: node.process.send_signal(signal.SIGSTOP)
        )
        assert (status, output) == (1, "") and "no answer came in 1 s" in message
        node.process.send_signal(signal.SIGCONT)
        status, output, message = during_scan(node, program, "scan", node.kill)
        assert (status, output) == (1, "") and "was not read to its end" in message


class Rewinder(Relay):
    """Sends a scan back to its start once, so that it repeats keys as it may while a table shrinks."""

    scans = 0

    def pass_on(self, sender: socket.socket, receiver: socket.socket, is_answer: bool) -> None:
        while data := sender.recv(1 << 20):
            self.scans += not is_answer and b"SCAN" in data
            if not is_answer and self.scans == 10:
                data = re.sub(rb"SCAN\r\n\$\d+\r\n\d+", b"SCAN\r\n$1\r\n0", data)
            receiver.sendall(data)


@on("redis6", "redis7", "valkey")
def keys_repeat_and_vanish(server: Server, program: Program) -> None:
    numbers(server, program, 30_000)
    server.calls()
    expect(query(program, TOTALS), [(30_000, 30_000)])
    plain = server.calls()["scan"]
    write_catalog(program, Rewinder(server.port, 0, 0).port)
    expect(query(program, TOTALS), [(30_000, 30_000)])
    expect(server.calls()["scan"], plain + 9)
    write_catalog(program, server.port, "redis.scan-count=1")
    status, output, messages = during_scan(server.nodes[0], program, "scan", server.clear)
    rows, distinct = map(int, output.split(","))
    assert (status, messages) == (0, "") and 0 < rows == distinct < 30_000


@on("redis6", "cluster")
def ranks_shift(server: Server, program: Program) -> None:
    numbers(server, program, 12_000, "redis.scan-count=1")
    describe(program, "t", "json", [field("n", "bigint")], {"dataFormat": "zset", "name": "{b}"})
    extras = {f"gone:{n}": -1 for n in range(50)}
    server.client.zadd("{b}", {f"t:{n}": n for n in range(12_000)} | extras)
    server.calls()
    expect(query(program, TOTALS), [(12_000, 12_000)])
    expect(server.calls()["zscan"], 0)
    done = during_scan(server.nodes[0], program, "zrange", lambda: server.client.zrem("{b}", *extras))
    expect(done, (0, "12000,12000", ""))


@on("cluster")
def slots_move(server: Server, program: Program) -> None:
    numbers(server, program, 30_000, "redis.scan-count=1")
    tagged = [f"t:{{b}}{n}" for n in range(40)]
    fill(server, ((key, {"n": 30_000 + n}) for n, key in enumerate(tagged)))
    source, target = server.nodes[:2]
    slot = source.client.execute_command("cluster", "keyslot", "b")
    source_id, target_id = (node.client.execute_command("cluster", "myid") for node in (source, target))

    def migrate(keys: list[str]) -> None:
        source.client.execute_command("migrate", "127.0.0.1", target.port, "", 0, 5000, "keys", *keys)

    def finish() -> None:
        # A few untagged keys hash to this slot too, and a node gives a slot up only when it is empty.
        migrate(source.client.execute_command("cluster", "getkeysinslot", slot, 1000))
        for node in target, source, server.nodes[2]:
            node.client.execute_command("cluster", "setslot", slot, "node", target_id)

    target.client.execute_command("cluster", "setslot", slot, "importing", source_id)
    source.client.execute_command("cluster", "setslot", slot, "migrating", target_id)
    migrate(tagged[:20])
    server.calls()
    expect(query(program, TOTALS), [(30_040, 30_040)])
    expect(query(program, f"SELECT count(n) FROM t WHERE k IN {tuple(tagged)}"), [(40,)])
    assert server.calls()["asking"] >= 40
    status, output, message = during_scan(source, program, "scan", finish)
    assert (status, output) == (1, "") and "slots moved during the scan" in message
