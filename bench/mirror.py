"""Mirrors payments with 1% of its rows changed, beside a fresh load of the same files."""

import argparse
import json
import os
import shutil
from functools import partial
from pathlib import Path

from load import load_afresh, payments
from measure import EDGEMILL, Measured, measure, median_of, script, show_header, show_row


def stored_bytes(graph: Path) -> int:
    return sum(file.stat().st_size for file in graph.rglob("*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    folder = payments(arguments.scale)
    script("changes.py", "changed", folder)
    plain = (folder / "job.yaml").read_text()
    mirror = plain.replace("    properties:", "    mode: mirror\n    properties:")
    for name, text in {"before": mirror, "after": mirror, "append": plain}.items():
        (folder / f"{name}.yaml").write_text(
            text if name == "before" else text.replace("path: ", "path: changed_")
        )
    graph = folder / "mirror.graph"
    os.sync()

    show_header("Load", "Time", "Resident", "Written", "Created, updated, deleted")

    def show(name: str, load: Measured, written: int) -> None:
        counts = json.loads(load.output)
        elements = ", ".join(f"{counts[kind]:,}" for kind in ("created", "updated", "deleted"))
        show_row(
            name, f"{load.seconds:.2f} s", f"{load.peak_mib:.0f} MiB", f"{written / 1e6:.1f} MB", elements
        )

    append = median_of(arguments.repeats, partial(load_afresh, folder / "append.yaml", graph))
    append_bytes = stored_bytes(graph)
    show("Fresh, `append`", append, append_bytes)
    fresh = median_of(arguments.repeats, partial(load_afresh, folder / "after.yaml", graph))
    fresh_bytes = stored_bytes(graph)
    show("Fresh, `mirror`", fresh, fresh_bytes)
    written = 0

    def mirror_change() -> Measured:
        nonlocal written
        load_afresh(folder / "before.yaml", graph)
        written = -stored_bytes(graph)
        measured = measure([EDGEMILL, "load", folder / "after.yaml", "--into", graph, "--json"])
        written += stored_bytes(graph)
        return measured

    change = median_of(arguments.repeats, mirror_change)
    show("`mirror`, 1% changed", change, written)
    print()
    for name, load, size in (("append", append, append_bytes), ("mirror", fresh, fresh_bytes)):
        ratio = change.seconds / load.seconds
        print(f"Against a fresh {name}: {ratio:.2f} times the time, {written / size:.1%} of the bytes")
    shutil.rmtree(graph)


if __name__ == "__main__":
    main()
