"""Loads one folder of tests/awkward, and compares the graph with what its case.json expects."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def job_for(case: dict[str, Any], folder: Path) -> dict[str, Any]:
    def source(name: str) -> dict[str, Any]:
        return {"path": str(folder / f"{name}.csv"), **case["source_options"]}

    vertices = {key: case[key] for key in ("id", "id_type", "properties")}
    job: dict[str, Any] = {
        "sources": {"vertices": source("vertices")},
        "vertices": [{"label": "v", "source": "vertices", **vertices}],
    }
    if "from" in case:
        ends = {end: {"label": "v", "id": case[end]} for end in ("from", "to")}
        job["sources"]["edges"] = source("edges")
        job["edges"] = [{"label": "e", "source": "edges", "properties": {}, **ends}]
    return job


def edgemill(*arguments: str | Path, status: int = 0) -> list[Any]:
    result = subprocess.run(["edgemill", *arguments], stdout=subprocess.PIPE, check=False)
    expect(result.returncode, status)
    return [json.loads(line) for line in result.stdout.splitlines()]


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"\nexpected {expected}\n but got {actual}")


def main(folder: Path, scratch: Path) -> None:
    case = json.loads((folder / "case.json").read_bytes())
    expected = case["expect"]
    job, graph = scratch / "job.json", scratch / "graph"
    job.write_text(json.dumps(job_for(case, folder), ensure_ascii=False), encoding="utf-8")

    [counts] = edgemill("load", job, "--into", graph, "--json", status=3 if expected["rejected"] else 0)
    expect(counts["rejected"], expected["rejected"])
    expect(counts["read"], counts["loaded"] + counts["rejected"])
    expect(len(edgemill("rejects", graph, "--format", "jsonl")), expected["rejected"])

    vertices = edgemill("export", graph, "--vertices", "v", "--format", "jsonl")
    expect(len(vertices), len(expected["vertices"]))
    expect({row.pop("_id"): row for row in vertices}, {row.pop("id"): row for row in expected["vertices"]})
    edges = edgemill("export", graph, "--edges", "e", "--format", "jsonl") if "from" in case else []
    expect(sorted([edge["_from"], edge["_to"]] for edge in edges), sorted(expected["edges"]))
    edgemill("verify", graph)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-awkward-") as name:
        main(Path(sys.argv[1]).resolve(), Path(name))
