"""Real graph servers on free loopback ports, each read back through its own project's client."""

import json
import subprocess
from pathlib import Path
from typing import Any, Self

from databases import PASSWORD, SERVERS, call, make_certificate
from loopback import free_ports, wait_until
from maven import fetch_jars

TESTS = Path(__file__).resolve().parent
JAVA_11 = SERVERS / "lib/jvm/bin/java"
# These start a short-lived server sooner.
BRIEF = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]

Vertex = tuple[str, Any, dict[str, Any]]  # label, id, properties
Edge = tuple[str, Any, Any, dict[str, Any]]  # label, the ids of its ends, properties


class GraphServer:
    command: list[Any]

    def __init__(self, folder: Path) -> None:
        self.folder = folder / type(self).__name__.lower()
        self.folder.mkdir()
        self.port = free_ports(1)[0]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        log = self.folder / "output"
        with log.open("a") as output:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=output, stderr=output)

        def is_up() -> bool:
            assert self.process.poll() is None, log.read_text()
            return self.answers()

        try:
            wait_until(is_up, 240)
        except AssertionError:
            self.kill()
            raise

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def answers(self) -> bool:
        raise NotImplementedError

    def url(self, port: int | None = None) -> str:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def contents(self) -> tuple[list[Vertex], list[Edge]]:
        raise NotImplementedError

    def count_edges(self) -> int:
        raise NotImplementedError


class Neo4j(GraphServer):
    def __init__(self, folder: Path, java_options: list[str] = BRIEF) -> None:
        import neo4j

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
        opened = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")]
        self.java = ["java", "-Xmx2g", *java_options, *opened, "-cp", f"{fetch_jars('neo4j')}/*"]
        self.admin("dbms", "set-initial-password", PASSWORD)
        self.command = [*self.java, "org.neo4j.server.CommunityEntryPoint", f"--home-dir={self.folder}", f"--config-dir={self.folder}/conf"]
        self.driver = neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{self.port}", auth=("neo4j", PASSWORD), notifications_min_severity="OFF")

    def admin(self, *words: Any, **options: Any) -> None:
        call(["env", f"NEO4J_HOME={self.folder}", f"NEO4J_CONF={self.folder}/conf", *self.java, "org.neo4j.cli.AdminTool", *words], **options)

    def cypher(self, query: str, **parameters: Any) -> list[Any]:
        with self.driver.session() as session:
            return [tuple(record) for record in session.run(query, parameters)]

    def answers(self) -> bool:
        import neo4j.exceptions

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

    def contents(self) -> tuple[list[Vertex], list[Edge]]:
        return (
            self.cypher("MATCH (n) RETURN labels(n)[0], n._id, properties(n)"),
            self.cypher("MATCH (a)-[e]->(b) RETURN type(e), a._id, b._id, properties(e)"),
        )

    def count_edges(self) -> int:
        return self.cypher("MATCH ()-[e]->() RETURN count(e)")[0][0]


class HugeGraph(GraphServer):
    """Its clock is not on UTC, since it prints dates in its own zone."""

    def __init__(self, folder: Path, java_options: list[str] = BRIEF, jars: Path | None = None) -> None:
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
        self.write("conf/gremlin-server.yaml", f"host: 127.0.0.1\nport: {gremlin_port}\ngraphs: {{}}\n")
        exported = [f"--add-exports=java.base/{name}=ALL-UNNAMED" for name in ("jdk.internal.reflect", "sun.nio.ch")]
        java = [JAVA_11, "-Xmx2g", "-Duser.timezone=Asia/Shanghai", *java_options, *exported, "-cp", f"{jars or fetch_jars('hugegraph')}/*"]
        call([*java, "org.apache.hugegraph.cmd.InitStore", "conf/rest-server.properties"], PASSWORD + "\n", cwd=self.folder)
        self.command = [*java, "org.apache.hugegraph.dist.HugeGraphServer", "conf/gremlin-server.yaml", "conf/rest-server.properties"]

    def answers(self) -> bool:
        import socket

        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def url(self, port: int | None = None) -> str:
        return f"hugegraph://admin@127.0.0.1:{port or self.port}/hugegraph"
