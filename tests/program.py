"""Runs the real program in a folder, as a user would."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from databases import PASSWORD

ENVIRONMENT = {
    "PGPASSWORD": PASSWORD,
    "MYSQL_PWD": PASSWORD,
    "NEO4J_PASSWORD": PASSWORD,
    "HUGEGRAPH_PASSWORD": PASSWORD,
}


class Program:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = os.environ | ENVIRONMENT | {"HOME": str(folder), "TMPDIR": str(folder)}
        folder.mkdir()

    def run(self, *words: Any, status: int | tuple[int, ...] = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            ["edgemill", *words],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        statuses = status if isinstance(status, tuple) else (status,)
        assert done.returncode in statuses, f"{words} exited with {done.returncode}\n{done.stderr}"
        assert PASSWORD not in done.stdout + done.stderr
        return done

    def write(self, name: str, content: Any) -> None:
        (self.folder / name).write_text(
            content if isinstance(content, str) else json.dumps(content), encoding="utf-8"
        )

    def load(self, *words: Any, job: Any = "job.yaml", status: int = 0) -> Any:
        return json.loads(self.run("load", job, "--json", *words, status=status).stdout)

    def info(self, graph: str = "job.graph", *words: Any) -> Any:
        return json.loads(self.run("info", graph, "--json", *words).stdout)

    def rows(self, *words: Any) -> list[Any]:
        return [json.loads(line) for line in self.run(*words, "--format", "jsonl").stdout.split("\n")[:-1]]

    def vertices(self, label: str, graph: str = "job.graph") -> dict[Any, Any]:
        rows = self.rows("export", graph, "--vertices", label)
        return {tuple(row["_id"]) if isinstance(row["_id"], list) else row["_id"]: row for row in rows}

    def pairs(self, label: str, graph: str = "job.graph") -> list[tuple[Any, Any]]:
        return sorted((row["_from"], row["_to"]) for row in self.rows("export", graph, "--edges", label))

    def contents(self, graph: str) -> dict[str, list[str]]:
        info = self.info(graph)
        return {
            f"{kind} {label}": sorted(map(str, self.rows("export", graph, f"--{kind}", label)))
            for kind in ("vertices", "edges")
            for label in info[kind]
        }


def expect(actual: Any, expected: Any) -> None:
    assert actual == expected, f"\n     got {actual!r:.2000}\nexpected {expected!r:.2000}"
