"""The real `edgemill serve` on a free port, and a client for it."""

import http.client
import json
import signal
import subprocess
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from loopback import wait_until


class Console:
    def __init__(self, folder: Path, environment: Any = None, *words: str, program: Any = "edgemill") -> None:
        self.process = subprocess.Popen(
            [program, "serve", "--port", "0", *words],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip()
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("token=")[2]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(10) == 0

    def send(self, method: str, target: str, body: Any = None, **headers: str) -> tuple[int, str]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, target, body, {"Authorization": f"Bearer {self.token}", **headers})
        response = connection.getresponse()
        return response.status, response.read().decode()

    def call(self, route: str, status: int = 200, **fields: Any) -> Any:
        """`route` is as in "GET /api/job"."""
        method, path = route.split()
        if method == "GET":
            answered, text = self.send(method, f"{path}?{urlencode(fields)}")
        else:
            answered, text = self.send(method, path, json.dumps(fields))
        assert answered == status, f"{route} answered {answered}: {text}"
        return text if path.endswith(".csv") else json.loads(text)

    def last_run(self) -> Any:
        return self.call("GET /api/runs")["runs"][0]

    def finish(self) -> Any:
        wait_until(lambda: self.last_run()["state"] != "running", 600)
        return self.last_run()
