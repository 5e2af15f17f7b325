"""Loads payments with and without five rules on every transfer, and runs the same rules in JEXL."""

import argparse
import json
import os
import statistics
import sys

from load import load_from_rest, payments
from measure import BENCH, measure, show_header, show_row

sys.path.append(str(BENCH.parent / "tests"))
from maven import fetch_jars

# They keep the columns as they are, so that both loads store as much.
RULES = [
    "record.src = su.trim(record.src);",
    "record.dst = record.dst.toUpperCase();",
    "if (record.src == record.dst) skip();",
    "record.amount = record.amount > 500 ? record.amount * 0.98 : record.amount;",
    "if (record.amount <= 0 || !record.src.startsWith('AC')) reject('not a payment');",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()

    folder = payments(arguments.scale)
    plain, ruled = folder / "job.yaml", folder / "rules.yaml"
    ruled.write_text(f"{plain.read_text()}    rules: {json.dumps(RULES)}\n")
    rounds = [
        [load_from_rest(job, folder / "rules.graph").seconds for job in (plain, ruled)]
        for _ in range(arguments.repeats)
    ]
    without, with_rules = (statistics.median(times) for times in zip(*rounds, strict=True))

    os.environ["BUILD"] = str(BENCH / "work")
    script = " ".join(RULES).replace("skip()", "return").replace("reject(", "return (")
    jexl = measure(
        ["java", "-cp", f"{fetch_jars('jexl')}/*", BENCH / "Rules.java", folder / "transfers.csv", script]
    )

    rows, cores = 16 << arguments.scale, os.cpu_count() or 1
    show_header(
        "Load",
        "With rules",
        "Added",
        "Rows a second, whole load",
        "The rules alone, a core",
        "JEXL alone, a core",
    )
    show_row(
        f"{without:.2f} s",
        f"{with_rules:.2f} s",
        f"{with_rules / without - 1:.0%}",
        f"{rows / with_rules / 1e6:.1f} million",
        f"{rows / (with_rules - without) / cores / 1e6:.1f} million",
        f"{float(jexl.output) / 1e6:.1f} million",
    )


if __name__ == "__main__":
    main()
