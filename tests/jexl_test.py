"""Runs random scripts as rules and in Apache Commons JEXL. Arguments: a count and a seed."""

import base64
import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from databases import call
from maven import fetch_jars
from program import Program
from random_rules import RECORDS, random_script


def run_jexl(scripts: list[str]) -> list[str]:
    """For each script and record, = and the value or ! and the error."""
    command = ["java", "-cp", f"{fetch_jars('jexl')}/*", Path(__file__).parent / "jexl/Reference.java"]
    lines = call(command, "\n".join([json.dumps(RECORDS), *scripts])).split()
    return [base64.b64decode(line).decode() for line in lines]


def run_rules(program: Program, scripts: list[str]) -> list[str]:
    # Row 0 passes untouched, since a mapping that rejects every row fails.
    program.write("rows.jsonl", "\n".join(map(json.dumps, [RECORDS[0] | {"row": 0}, *RECORDS])))
    tables = [
        {"name": str(number), "source": "rows", "into": "-", "format": "jsonl",
         "columns": {"script": "int64", "row": "int64", "out": "string", "n": "string", "t": "string"},
         "rules": [f"record.script = {number}; record.out = '';", f"if (record.row == 0) return; {script}"]}
        for number, script in enumerate(scripts)
    ]  # fmt: skip
    program.write(
        "job.yaml",
        json.dumps(
            {"sources": {"rows": "rows.jsonl"}, "max_rejects": "100%", "tables": tables}, ensure_ascii=False
        ),
    )
    rows = map(json.loads, program.run("load", "job.yaml", status=3).stdout.split("\n")[:-1])
    outcomes = {
        (row["script"], row["row"]): f"={row['out'] if row['out'] is not None else 'null'}" for row in rows
    }
    outcomes |= {
        (int(row["mapping"]), row["line"] - 1): "!" + row["reason"]
        for row in program.rows("rejects", "job.state")
    }
    return [outcomes[number, record["row"]] for number in range(len(scripts)) for record in RECORDS]


def listed_difference(script: str, record: dict[str, object], theirs: str, ours: str) -> str | None:
    """Which of those in docs/rules.md explains two outcomes."""
    meets_null = "=NULL" in (ours, theirs) or re.search(r"[=!][$^] record\.[ns]", script)
    if (theirs[0] == "!" and re.search("null", theirs, re.I)) or (meets_null and None in record.values()):
        return "null is forgiven"
    if ours[0] == "!" and re.search("64 bits|38 digits", ours):
        return "numbers do not grow"
    if ours[0] == "!" and theirs[0] == "=" and re.search(r"\b(empty|size)\(", script):
        return "empty and size swallow no error"
    return None


def main(folder: Path, count: int = 3000, seed: int = 1) -> None:
    dice = random.Random(seed)
    scripts = list(dict.fromkeys(random_script(dice) for _ in range(count)))
    theirs = run_jexl(scripts)
    ours = [
        outcome
        for at in range(0, len(scripts), 500)
        for outcome in run_rules(Program(folder / str(at)), scripts[at : at + 500])
    ]
    tally: Counter[str] = Counter()
    with_values, with_differences = set(), set()
    for index, (their, our) in enumerate(zip(theirs, ours, strict=True)):
        script, record = scripts[index // len(RECORDS)], RECORDS[index % len(RECORDS)]
        if their == our or their[0] == our[0] == "!":
            tally["same value" if our[0] == "=" else "both fail"] += 1
            with_values |= {script} if our[0] == "=" else set()
            continue
        difference = listed_difference(script, record, their, our)
        tally[difference or "UNEXPLAINED"] += 1
        with_differences.add(script)
        if not difference:
            print(f"{script}\n    row {record['row']}: JEXL {their!r:.200}, rules {our!r:.200}")
    agreeing = len(with_values - with_differences)
    print(f"{len(scripts)} scripts, of which {agreeing} agree on every record: {dict(tally)}")
    assert "UNEXPLAINED" not in tally and agreeing >= count * 2 // 3


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-jexl-") as name:
        main(Path(name), *map(int, sys.argv[1:]))
