"""A server that a test starts in a folder of its own, and kills."""

import contextlib
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

from loopback import free_ports, wait_until

# These start a short-lived Java server sooner.
BRIEF = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


def http_status(port: int, method: str, route: str, body: bytes | None = None) -> int | None:
    with contextlib.suppress(OSError), contextlib.closing(HTTPConnection("127.0.0.1", port)) as link:
        link.request(method, route, body)
        return link.getresponse().status
    return None


class ServerProcess:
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
