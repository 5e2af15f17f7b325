"""Checks that each folder includes only what the table in docs/architecture.md says it may use."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
# Any folder may use these two.
BASE = {"include/", "src/core/"}


def read_layers() -> dict[str, set[str]]:
    layers: dict[str, set[str]] = {}
    for line in (PROJECT / "docs/architecture.md").read_text().splitlines():
        cells = line.split("|")
        if len(cells) == 5 and cells[1].startswith(" `"):
            for folder in re.findall(r"`(\S+)`", cells[1]):
                layers[folder] = {f"src/{name}/" for name in re.findall(r"[a-z][\w/]+", cells[3])}
    return layers


def find_breaches(layers: dict[str, set[str]]) -> Iterator[str]:
    def layer_of(path: str) -> str:
        return max((folder for folder in layers if path.startswith(folder)), key=len, default="")

    for root in "include", "src", "python":
        for file in sorted((PROJECT / root).rglob("*")):
            if file.suffix not in (".h", ".cc"):
                continue
            path = file.relative_to(PROJECT).as_posix()
            own = layer_of(path)
            if not own:
                yield f"{path}: the table has no row for its folder"
                continue
            allowed = {own} if own == "include/" else {own} | BASE | layers[own]
            for header in re.findall(r'^#include "(\w+/.*)"', file.read_text(), re.MULTILINE):
                if (
                    layer_of(("include/" if header.startswith("edgemill/") else "src/") + header)
                    not in allowed
                ):
                    yield f"{path}: {own} may not use {header}"


def main() -> None:
    layers = read_layers()
    graphlib.TopologicalSorter(layers).prepare()  # fails on a cycle
    sys.exit("\n".join(find_breaches(layers)) or None)


if __name__ == "__main__":
    main()
