"""The list of cases, and what several of them set up."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from graph_servers import Contents, GraphServer, group
from program import Program, expect
from suite import Suite

SUITE = Suite()
on = SUITE.on


def stored(program: Program, graph: str) -> Contents:
    info = program.info(graph)
    labels = [(kind, label) for kind in ("vertices", "edges") for label in info[kind]]
    return group(
        (f"{kind} {label}", row)
        for kind, label in labels
        for row in program.rows("export", graph, f"--{kind}", label)
    )


def expect_same(actual: Contents, expected: Contents) -> None:
    expect(list(actual), list(expected))
    for label, rows in expected.items():
        found, wanted = Counter(actual[label]), Counter(rows)
        expect((label, list(found - wanted)[:2]), (label, list(wanted - found)[:2]))


def load_both(server: GraphServer, program: Program, *words: str, status: int = 0) -> Any:
    """The store, which has its own tests against a model, is the oracle."""
    local = program.load("--into", "job.graph", *words, status=status)
    remote = program.load("--into", server.url(), *words, status=status)
    for count in "read", "loaded", "rejected", "skipped":
        expect((count, remote[count]), (count, local[count]))
    expect_same(server.contents(), stored(program, "job.graph"))
    return remote


def write_lines(program: Program, name: str, rows: Iterable[Any]) -> None:
    program.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def end(label: str, column: Any) -> dict[str, Any]:
    return {"label": label, "id": column}


def write_job(program: Program, vertices: list[Any], edges: list[Any], **more: Any) -> None:
    sources = {mapping["source"]: mapping["source"] + ".jsonl" for mapping in vertices + edges}
    program.write("job.yaml", {"sources": sources, "vertices": vertices, "edges": edges, **more})


LABEL = 'a `b` "c" ) é%'
ODD = LABEL + r" \u0060 \\u0060/"
TYPES = {
    ODD: ("string", ' x\n"y" \\ <&> 𝄞; '),
    "flag": ("bool", False),
    "small": ("int32", -(2**31)),
    "large": ("int64", 2**63 - 1),
    "single": ("float32", 0.1),
    "double": ("float64", 1e-300),
    "money": ("decimal(12,2)", "-12.50"),
    "day": ("date", "1969-12-31"),
    "at": ("timestamp", "1988-07-01T12:30:45.125Z"),
    "bytes": ("blob", "0xAA/w=="),
    "token": ("uuid", "0a1b2c3d-0000-4000-8000-00000000000f"),
    "words": ("list<string>", ["b", "a;", "b"]),
    "numbers": ("set<int64>", [1]),
    "days": ("list<date>", ["2024-02-29"]),
}


def write_varied_graph(program: Program) -> None:
    """Every type, odd names, ids of each kind, a hub, loops, and edges with and without keys."""
    ids = ["007", "7", 'a:b!c>/"d', " spaced ", "𝄞", "1:7"]
    full = {name: value for name, (_, value) in TYPES.items()}
    write_lines(program, "things.jsonl", [{"id": ids[0]} | full, *({"id": name} for name in ids[1:])])
    numbers = [0, -1, 63, 64, 2**63 - 1, -(2**63)]
    write_lines(
        program, "pairs.jsonl", ({"n": n, "id": name, "w": n % 3} for n in numbers for name in ids[:3] * 2)
    )
    things = {
        "label": LABEL,
        "source": "things",
        "id": "id",
        "properties": {name: kind for name, (kind, _) in TYPES.items()},
    }
    pairs = {"source": "pairs", "properties": {"w": "int64"}}
    edges = [
        pairs | {"label": "keyless", "from": end(LABEL, "id"), "to": end("number", "n")},
        pairs
        | {"label": "keyed " + LABEL, "from": end("pair", ["n", "id"]), "to": end(LABEL, "id"), "key": ["w"]},
        pairs | {"label": "loop", "from": end("number", "n"), "to": end("number", "n"), "key": []},
    ]
    vertices = [
        things,
        pairs | {"label": "pair", "id": ["n", "id"], "id_type": ["int64", "string"]},
        pairs | {"label": "number", "id": "n", "id_type": "int64"},
    ]
    sources = {"things": {"path": "things.jsonl", "blob_format": "base64"}, "pairs": "pairs.jsonl"}
    write_job(program, vertices, edges, sources=sources)
