"""A one-node Trino on loopback, with only its Redis connector."""

import json
import re
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from server_process import ServerProcess


class Trino(ServerProcess):
    def __init__(self, folder: Path, installed: Path, catalogs: list[Path]) -> None:
        super().__init__(folder)
        self.catalog = catalogs[0].stem
        home = installed / "opt/trino-server"
        self.write(
            "etc/config.properties",
            f"""coordinator=true
            node.environment=bench
            node.bind-ip=127.0.0.1
            node.internal-address=127.0.0.1
            http-server.http.port={self.port}
            discovery.uri=http://127.0.0.1:{self.port}""",
        )
        for name in "etc/catalog", "plugin":
            (self.folder / name).mkdir()
        (self.folder / "plugin/redis").symlink_to(home / "plugin/redis")
        for catalog in catalogs:
            shutil.copy(catalog, self.folder / "etc/catalog")
        options = [
            "-Xmx8G",
            "-XX:+UseG1GC",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=etc/config.properties",
        ]
        self.command = [
            installed / "bin/java",
            *options,
            "-cp",
            home / "lib/*",
            "io.trino.server.TrinoServer",
        ]

    def call(self, method: str, route: str, body: str | None = None, catalog: str = "") -> Any:
        headers = {"X-Trino-User": "bench"} | (
            {"X-Trino-Catalog": catalog, "X-Trino-Schema": "default"} if catalog else {}
        )
        with closing(HTTPConnection("127.0.0.1", self.port)) as link:
            link.request(method, route, body.encode() if body else None, headers)
            return json.load(link.getresponse())

    def answers(self) -> bool:
        try:
            # It takes queries before it has found its own worker.
            return bool(self.query("SELECT id FROM person LIMIT 1", self.catalog))
        except (OSError, ValueError, RuntimeError):
            return False

    def query(self, text: str, catalog: str) -> list[list[Any]]:
        page = self.call("POST", "/v1/statement", text, catalog)
        rows = []
        while "nextUri" in page:
            page = self.call("GET", urlsplit(page["nextUri"]).path)
            rows += page.get("data", [])
        if "error" in page:
            raise RuntimeError(page["error"]["message"])
        return rows

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
