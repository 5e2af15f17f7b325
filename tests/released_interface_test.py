"""Everything in released/interface.txt still works, and nothing public is missing from that list.

A line is never removed from it. `--add` appends the new ones. released/api_test.cc does the same for C++.
"""

import ast
import itertools
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from program import Program
from run_case import PROJECT

PINNED = PROJECT / "tests/released/interface.txt"
ENDS = {"label": "v", "id": "a"}
# Where each kind of key stands in a job.
PLACES = {
    "job": lambda keys: keys,
    "max_rate": lambda keys: {"max_rate": keys},
    "source": lambda keys: {"sources": {"s": keys}},
    "window": lambda keys: {"sources": {"s": {"window": keys}}},
    "vertex": lambda keys: {"vertices": [keys]},
    "property": lambda keys: {"vertices": [{"properties": {"p": keys}}]},
    "edge": lambda keys: {"edges": [keys]},
    "end": lambda keys: {"edges": [{"from": keys}]},
    "table": lambda keys: {"tables": [keys]},
    "traversal": lambda keys: {"traversals": [keys]},
}


def commands(program, *path):
    text = program.run(*path, "--help").stdout
    name = " ".join(("command", "edgemill", *path))
    yield name
    sections = dict(re.findall(r"^([A-Z]+):\n((?:.+\n)+)", text, re.MULTILINE))
    for place, word in enumerate(re.findall(r"^  (\w+)", sections.get("POSITIONALS", ""), re.MULTILINE)):
        yield f"{name}: argument {place + 1} {word}"
    for spellings in re.findall(
        r"^ {2,12}(-[\w-]+(?:, +-[\w-]+)?)", sections.get("OPTIONS", ""), re.MULTILINE
    ):
        yield from (f"{name}: {flag}" for flag in re.split(", +", spellings))
    for inner in re.findall(r"^  ([a-z-]+)", sections.get("SUBCOMMANDS", ""), re.MULTILINE):
        yield from commands(program, *path, inner)


def job_keys(program):
    """Tries, in each place, every key that the reader's source or the list has."""
    reader = "".join(file.read_text() for file in (PROJECT / "src/job").glob("*.cc"))
    words = set(re.findall(r'"([a-z_]+)"', reader)) | set(
        re.findall(r"^key .* (\w+)$", PINNED.read_text(), re.MULTILINE)
    )
    for place, wrap in PLACES.items():
        program.write("keys.yaml", wrap({word: [[]] for word in (*words, "zzz")}))
        said = program.run("check", "keys.yaml", status=2).stderr
        unknown = set(re.findall(r'has no key "(\w+)"', said))
        assert "zzz" in unknown, said
        yield from (f"key of {place}: {word}" for word in words - unknown)


def outputs(program):
    program.write("in.csv", "a,b,w\n1,2,1\n2,1,1\n3,,1\n")
    edge = {"label": "e", "source": "s", "from": ENDS, "to": ENDS | {"id": "b"}}
    standing = {"name": "t", "algorithm": "wcc"}
    program.write(
        "job.yaml",
        {"into": "job.graph", "sources": {"s": "in.csv"}, "edges": [edge], "traversals": [standing]},
    )
    printed = {"load --json": program.load(status=3), "info --json": program.info()}
    needs = {"bfs": "--from 1", "khop": "--from 1", "sssp": "--from 1 --weight w", "path": "--from 1 --to 2"}
    listed = re.search(
        r"ALGORITHM REQUIRED\s+(.*?),\s+or\s+the\s+path", program.run("run", "--help").stdout, re.DOTALL
    )[1]
    for words in (
        *(f"run {name} job.graph {needs.get(name, '')}" for name in re.findall(r"\w+", listed)),
        "export job.graph --vertices v",
        "export job.graph --edges e",
        "rejects job.graph",
        "history job.graph",
        "result job.graph t --changes",
    ):
        printed[words.replace(" job.graph", "").strip()] = program.rows(*words.split())[0]
    for command, fields in printed.items():
        yield from (f"output of {command}: {field}" for field in fields)


def routes(document):
    def fields(schema):
        while "$ref" in schema:
            schema = follow(schema)
        return [
            *schema.get("properties", {}),
            *(name for part in schema.get("allOf", []) for name in fields(part)),
        ]

    def follow(item):
        return (
            document["components"][item["$ref"].split("/")[2]][item["$ref"].split("/")[3]]
            if "$ref" in item
            else item
        )

    def body(item):
        return fields(follow(item).get("content", {}).get("application/json", {}).get("schema", {}))

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            name = f"route {method.upper()} {path}"
            yield name
            yield from (f"{name}: takes {follow(each)['name']}" for each in operation.get("parameters", []))
            yield from (f"{name}: takes {field}" for field in body(operation.get("requestBody", {})))
            yield from (f"{name}: gives {field}" for field in body(operation["responses"].get("200", {})))


def python_members(owner, nodes):
    for node in nodes:
        name = node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
        if name.startswith("_") and not name.startswith("__"):
            continue
        yield f"python {owner}.{name}"
        if isinstance(node, ast.ClassDef):
            yield from (f"python {owner}.{name}: is {ast.unparse(base)}" for base in node.bases)
            yield from python_members(f"{owner}.{name}", node.body)
        elif isinstance(node, ast.FunctionDef):
            given = node.args
            by_place = [each.arg for each in given.posonlyargs + given.args if each.arg != "self"]
            defaults = [None] * (len(by_place) - len(given.defaults)) + given.defaults + given.kw_defaults
            arguments = [f"argument {place + 1} {each}" for place, each in enumerate(by_place)]
            arguments += [f"keyword {each.arg}" for each in given.kwonlyargs]
            for argument, default in zip(arguments, defaults, strict=True):
                yield f"python {owner}.{name}: {argument}" + (f" = {ast.unparse(default)}" if default else "")


def python_package():
    package = PROJECT / "python/edgemill"

    def definitions(module):
        return ast.parse(next(package.glob(f"{module}.py*")).read_text()).body

    for node in definitions("__init__"):
        if isinstance(node, ast.ImportFrom) and node.module:
            names = [alias.name for alias in node.names]
            yield from python_members(
                "edgemill", [each for each in definitions(node.module) if getattr(each, "name", "") in names]
            )
    yield from python_members("edgemill.spark", definitions("spark"))


def rule_tools(program):
    """Those of the manual and of the list that a rule can name."""
    manual = re.findall(
        r"^\| `(\w\w|digest)`[^|]*\| (.*)", (PROJECT / "docs/rules.md").read_text(), re.MULTILINE
    )
    names = {f"{space}.{word}" for space, row in manual for word in re.findall(r"\w+", row)}
    names = sorted(names | set(re.findall(r"^rule tool (\S+)", PINNED.read_text(), re.MULTILINE)))
    # A few at a time, since a check stops listing mistakes. The last shows that it has not.
    for some in itertools.batched(names, 15):
        vertices = [{**ENDS, "source": "s", "rules": [f"{name}()" for name in (*some, "su.nothing")]}]
        program.write("tools.yaml", {"sources": {"s": "in.csv"}, "vertices": vertices})
        unknown = re.findall(
            r'there is no function "(.*)"', program.run("check", "tools.yaml", status=2).stderr
        )
        assert "su.nothing" in unknown
        yield from (f"rule tool {name}" for name in some if name not in unknown)


def loader_flags(program):
    """Its help has only the usual ones."""
    texts = re.findall(r'"([a-z -]+)"', (PROJECT / "src/compat/hugegraph/flags.cc").read_text())
    flags = {word if word[0] == "-" else f"--{word}" for text in texts for word in text.split()}
    flags |= set(re.findall(r"^command edgemill hugegraph-loader: (\S+)", PINNED.read_text(), re.MULTILINE))
    for flag in flags | {"--emit-job", "--json"}:
        if "there is no option" not in program.run("hugegraph-loader", flag, status=(0, 2)).stderr:
            yield f"command edgemill hugegraph-loader: {flag}"


def main(folder):
    program = Program(folder / "work")
    document = json.loads((Path(os.environ["BUILD"]) / "page/openapi.json").read_text())
    present = {
        *commands(program),
        *loader_flags(program),
        *job_keys(program),
        *outputs(program),
        *rule_tools(program),
        *python_package(),
        *routes(document),
    }
    pinned = set(PINNED.read_text().splitlines())
    if sys.argv[1:] == ["--add"]:
        pinned |= present
        PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned)))
    assert not pinned - present, "released, and now gone:\n" + "\n".join(sorted(pinned - present))
    assert not present - pinned, "new; list them with --add:\n" + "\n".join(sorted(present - pinned))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-interface-") as name:
        main(Path(name))
