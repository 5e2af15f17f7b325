"""Runs one case file in a new folder, with the `edgemill` that is on PATH.

A case is comment lines, then sections, each opened by a line that starts with `--- `:

    --- file NAME        The lines below are written to NAME.
    --- run COMMAND      The command must exit with 0, and print exactly the lines below.
    --- exits N COMMAND  It must exit with N. The lines below must occur, in order, in its messages.
    --- needs NAME       The case is skipped unless the data set $DATA/NAME is there.

Commands run in bash, where a failure anywhere in a pipeline or list counts.
"""

import difflib
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SKIPPED = 77
PROJECT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EDGEMILL_TEST_DATA", PROJECT.parent / "shared" / "data")).resolve()


@dataclass
class Section:
    line: int
    verb: str
    argument: str
    body: str = ""


def read_sections(case: Path) -> list[Section]:
    sections: list[Section] = []
    with case.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, start=1):
            if line.startswith("--- ") and line[4].isalpha():
                verb, _, argument = line[4:].strip().partition(" ")
                sections.append(Section(number, verb, argument))
            elif sections:
                sections[-1].body += line
    return sections


def run(command: str, status: int, folder: Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | {"DATA": str(DATA), "PROJECT": str(PROJECT)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if result.returncode != status:
        raise AssertionError(f"exit status {result.returncode}, not {status}\n{result.stdout}{result.stderr}")
    return result


def expect_output(section: Section, folder: Path) -> None:
    result = run(section.argument, 0, folder)
    if result.stdout != section.body:
        changes = difflib.ndiff(section.body.splitlines(True), result.stdout.splitlines(True))
        raise AssertionError(f"the output differs (- expected, + printed)\n{''.join(changes)}{result.stderr}")


def expect_messages(section: Section, folder: Path) -> None:
    status, _, command = section.argument.partition(" ")
    messages = rest = run(command, int(status), folder).stderr
    for expected in section.body.splitlines():
        _, found, rest = rest.partition(expected)
        if not found:
            raise AssertionError(f"missing or out of order: {expected}\nin the messages:\n{messages}")


def main(case: Path) -> int:
    with tempfile.TemporaryDirectory(prefix="edgemill-case-") as name:
        folder = Path(name)
        for section in read_sections(case):
            try:
                match section.verb:
                    case "file":
                        file = folder / section.argument
                        file.parent.mkdir(parents=True, exist_ok=True)
                        file.write_text(section.body, encoding="utf-8")
                    case "run":
                        expect_output(section, folder)
                    case "exits":
                        expect_messages(section, folder)
                    case "needs":
                        if not (DATA / section.argument).exists():
                            return SKIPPED
                    case _:
                        raise AssertionError("there is no such section")
            except AssertionError as failure:
                print(f"{case}:{section.line}: {section.verb} {section.argument}\n{failure}")
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
