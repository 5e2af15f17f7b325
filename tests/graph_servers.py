"""Real graph servers on free loopback ports, each read back through its own project's client."""

import base64
import json
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import neo4j
from databases import PASSWORD, SERVERS, call, make_certificate
from loopback import free_ports
from maven import fetch_jars
from server_process import BRIEF, ServerProcess, http_status

TESTS = Path(__file__).resolve().parent
JAVA_11 = SERVERS / "lib/jvm/bin/java"
ZONE = "Asia/Shanghai"

GREMLIN_OVER_HTTP = """
channelizer: org.apache.tinkerpop.gremlin.server.channel.WsAndHttpChannelizer
serializers: [{className: org.apache.tinkerpop.gremlin.driver.ser.GraphSONMessageSerializerV1d0}]
"""

Contents = dict[str, list[str]]


def plain(value: Any) -> Any:
    """As exports spell it, but a date is its midnight, since HugeGraph does not tell the two apart."""
    value = value.to_native() if hasattr(value, "to_native") else value
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"
    if isinstance(value, date) or (isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)):
        return f"{value}T00:00:00Z"
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return list(map(plain, value)) if isinstance(value, list) else value


def group(rows: Iterable[tuple[str, dict[str, Any]]]) -> Contents:
    """Rows by their kind and label, without nulls and the keys that edgemill gives to keyless edges."""
    contents: Contents = {}
    for label, row in rows:
        kept = {name: plain(value) for name, value in row.items() if value is not None and name != "_key"}
        contents.setdefault(label, []).append(json.dumps(kept, sort_keys=True, ensure_ascii=False))
    return {label: sorted(contents[label]) for label in sorted(contents)}


class GraphServer(ServerProcess):
    def url(self, port: int | None = None) -> str:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        raise NotImplementedError

    def contents(self) -> Contents:
        return group(self.rows())


class Neo4j(GraphServer):
    def __init__(self, folder: Path, java_options: list[str] = BRIEF) -> None:
        super().__init__(folder)
        make_certificate(self.folder, "server")
        self.certificate = self.folder / "server.crt"
        settings = {
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.bolt.advertised_address": f"127.0.0.1:{self.port}",
            "server.bolt.tls_level": "OPTIONAL",
            "dbms.ssl.policy.bolt.enabled": "true",
            "dbms.ssl.policy.bolt.base_directory": self.folder,
            "dbms.ssl.policy.bolt.private_key": "server.key",
            "dbms.ssl.policy.bolt.public_certificate": "server.crt",
            "dbms.ssl.policy.bolt.client_auth": "NONE",
            "server.http.enabled": "false",
            "dbms.security.auth_enabled": "true",
            "dbms.usage_report.enabled": "false",
            "server.memory.pagecache.size": "1g",
            "db.tx_log.preallocate": "false",
        }
        self.write("conf/neo4j.conf", "".join(f"{name}={value}\n" for name, value in settings.items()))
        opened = [
            f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")
        ]
        self.java = ["java", "-Xmx2g", *java_options, *opened, "-cp", f"{fetch_jars('neo4j')}/*"]
        self.admin("dbms", "set-initial-password", PASSWORD)
        self.command = [
            *self.java,
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self.folder}",
            f"--config-dir={self.folder}/conf",
        ]
        self.driver = neo4j.GraphDatabase.driver(
            f"bolt://127.0.0.1:{self.port}", auth=("neo4j", PASSWORD), notifications_min_severity="OFF"
        )

    def admin(self, *words: Any, **options: Any) -> None:
        call(
            [
                "env",
                f"NEO4J_HOME={self.folder}",
                f"NEO4J_CONF={self.folder}/conf",
                *self.java,
                "org.neo4j.cli.AdminTool",
                *words,
            ],
            **options,
        )

    def cypher(self, query: str, **parameters: Any) -> list[Any]:
        with self.driver.session() as session:
            return [tuple(record) for record in session.run(query, parameters)]

    def answers(self) -> bool:
        try:
            return bool(self.cypher("RETURN 1"))
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
            return False

    def url(self, port: int | None = None) -> str:
        return f"neo4j://127.0.0.1:{port or self.port}"

    def clear(self) -> None:
        self.cypher("MATCH ()-[e]->() CALL (e) { DELETE e } IN TRANSACTIONS OF 50000 ROWS")
        self.cypher("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 50000 ROWS")
        for (name,) in self.cypher("SHOW CONSTRAINTS YIELD name"):
            self.cypher(f"DROP CONSTRAINT `{name}`")

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        def parts(whole: Any) -> Any:
            return json.loads(whole) if str(whole).startswith("[") else whole

        for label, row in self.cypher("MATCH (n) RETURN labels(n)[0], properties(n)"):
            yield f"vertices {label}", row | {"_id": parts(row["_id"])}
        for label, start, end, row in self.cypher(
            "MATCH (a)-[e]->(b) RETURN type(e), a._id, b._id, properties(e)"
        ):
            yield f"edges {label}", row | {"_from": parts(start), "_to": parts(end)}


class HugeGraph(GraphServer):
    """Its clock is not on UTC, since it prints dates in its own zone."""

    def __init__(self, folder: Path, java_options: list[str] = BRIEF) -> None:
        super().__init__(folder)
        gremlin_port, *other_ports = free_ports(3)
        self.write(
            "conf/rest-server.properties",
            f"restserver.url=http://127.0.0.1:{self.port}\ngremlinserver.url=http://127.0.0.1:{gremlin_port}\ngraphs=./conf/graphs\n"
            f"server.id=server-1\nserver.role=master\narthas.ip=127.0.0.1\narthas.telnet_port={other_ports[0]}\narthas.http_port={other_ports[1]}\n"
            "batch.max_write_ratio=80\nauth.authenticator=org.apache.hugegraph.auth.StandardAuthenticator\n"
            f"auth.graph_store=hugegraph\nauth.admin_pa={PASSWORD}\n",
        )
        self.write(
            "conf/graphs/hugegraph.properties",
            "gremlin.graph=org.apache.hugegraph.auth.HugeFactoryAuthProxy\nbackend=rocksdb\nserializer=binary\nstore=hugegraph\ntask.scheduler_type=local\n",
        )
        self.write("conf/backend.properties", "backends=[rocksdb]\n")
        self.write(
            "conf/gremlin-server.yaml",
            f"host: 127.0.0.1\nport: {gremlin_port}\ngraphs: {{}}\n{GREMLIN_OVER_HTTP}",
        )
        exported = [
            f"--add-exports=java.base/{name}=ALL-UNNAMED" for name in ("jdk.internal.reflect", "sun.nio.ch")
        ]
        java = [
            JAVA_11,
            "-Xmx2g",
            f"-Duser.timezone={ZONE}",
            *java_options,
            *exported,
            "-cp",
            f"conf:{fetch_jars('hugegraph')}/*",
        ]
        call(
            [*java, "org.apache.hugegraph.cmd.InitStore", "conf/rest-server.properties"],
            PASSWORD + "\n",
            cwd=self.folder,
        )
        self.command = [
            *java,
            "org.apache.hugegraph.dist.HugeGraphServer",
            "conf/gremlin-server.yaml",
            "conf/rest-server.properties",
        ]
        self.client_java = [
            JAVA_11,
            *java_options,
            "-Dfile.encoding=UTF-8",
            "-cp",
            f"{fetch_jars('hugegraph-loader')}/*",
        ]
        client: list[Any] = [
            *self.client_java,
            TESTS / "hugegraph-loader/Client.java",
            f"http://127.0.0.1:{self.port}",
            PASSWORD,
        ]
        self.client = subprocess.Popen(
            client,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=(self.folder / "client").open("w"),
            cwd=self.folder,
            encoding="utf-8",
        )

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.client.communicate()

    def answers(self) -> bool:
        return http_status(self.port, "GET", "/versions") == 200

    def url(self, port: int | None = None) -> str:
        return f"hugegraph://admin@127.0.0.1:{port or self.port}/hugegraph"

    def flags(self) -> list[str]:
        return [
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-g",
            "hugegraph",
            "--username",
            "admin",
            "--token",
            PASSWORD,
        ]

    def original_loader(self) -> list[Any]:
        return [*self.client_java, "org.apache.hugegraph.loader.HugeGraphLoader", *self.flags()]

    def ask(self, command: str) -> Any:
        assert self.client.stdin and self.client.stdout
        print(command, file=self.client.stdin, flush=True)
        answer = next((line[2:] for line in self.client.stdout if line.startswith("= ")), None)
        assert answer, (self.folder / "client").read_text()
        return json.loads(answer)

    def clear(self) -> None:
        self.ask("clear")

    def elements(self, spell: Callable[[datetime], Any] = plain) -> list[dict[str, Any]]:
        """Vertices, then edges, as the server has them."""
        found = self.ask("read")

        def respell(value: Any) -> Any:
            return (
                list(map(respell, value))
                if isinstance(value, list)
                else spell(datetime.fromisoformat(value).replace(tzinfo=ZoneInfo(ZONE)))
            )

        elements = [each for each in found["vertices"] + found["edges"] if not each["label"].startswith("~")]
        for properties in (each["properties"] for each in elements):
            properties.update(
                {name: respell(properties[name]) for name in found["dates"] if name in properties}
            )
        return elements

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        ids: dict[Any, Any] = {}
        for each in self.elements():
            row = each["properties"]
            if "outV" in each:
                yield f"edges {each['label']}", row | {"_from": ids[each["outV"]], "_to": ids[each["inV"]]}
                continue
            parts = [row.pop(name) for name in sorted(row) if name.startswith("_id")]
            ids[each["id"]] = parts if len(parts) > 1 else parts[0]
            yield f"vertices {each['label']}", row | {"_id": ids[each["id"]]}


BRANDS = {"neo4j": Neo4j, "hugegraph": HugeGraph}
