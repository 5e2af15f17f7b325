"""What needs a terminal or a signal: the progress bar, the default format, and Ctrl-C."""

import gzip
import os
import pty
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

JOB = """
into: g
sources: {links: {path: "${LINKS}", header: [a, b]}}
edges: [{label: link, source: links, name: "${LINKS}", from: {label: n, id: a}, to: {label: n, id: b}}]
"""


class TerminalTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="edgemill-terminal-")))
        (self.folder / "job.yaml").write_text(JOB)
        (self.folder / "small.csv").write_text("x,\x1b[2J\n")
        self.edgemill("load job.yaml --set LINKS=small.csv")
        self.first_version = self.edgemill("info g --json")

    def edgemill(self, arguments: str) -> bytes:
        return subprocess.check_output(["edgemill", *arguments.split()], cwd=self.folder)

    def start_on_terminal(self, arguments: str) -> subprocess.Popen[bytes]:
        self.screen, terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        process = subprocess.Popen(
            ["edgemill", *arguments.split()],
            cwd=self.folder,
            env=os.environ | {"TERM": "xterm"},
            stdin=subprocess.PIPE,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, pattern: str) -> None:
        shown = b""
        while not re.search(pattern.encode(), shown):
            try:
                shown += os.read(self.screen, 4096)
            except OSError:
                self.fail(f"the program ended without showing {pattern}: {shown!r}")

    def expect_interrupted(self, process: subprocess.Popen[bytes]) -> None:
        self.wait_for("error: interrupted")
        self.assertEqual(process.wait(), 1)
        self.assertEqual(self.edgemill("info g --json"), self.first_version)
        self.edgemill("verify g")

    def test_a_signal_during_a_load_leaves_the_last_version(self) -> None:
        hundred_million_rows = gzip.compress(b"p,q\n" * 1_000_000) * 100
        (self.folder / "large.csv.gz").write_bytes(hundred_million_rows)
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start_on_terminal("load job.yaml --set LINKS=large.csv.gz")
            self.wait_for(r"\[[= ]+\] +\d+% +[1-9][\d,]* rows +[\d.]+ .?B/s .* left")
            process.send_signal(number)
            self.expect_interrupted(process)

    def test_a_signal_ends_a_load_that_waits_for_input(self) -> None:
        process = self.start_on_terminal("load job.yaml --set LINKS=-")
        assert process.stdin
        # More than a pipe holds, so the program has begun to read by the time that this returns.
        process.stdin.write(b"p,q\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        self.expect_interrupted(process)

    def test_a_terminal_gets_a_table_and_no_control_characters(self) -> None:
        self.start_on_terminal("export g --edges link")
        self.wait_for(r"_from  _to\r\n-----  -------\r\nx      \\x1B\[2J\r\n")
        self.start_on_terminal("export g --edges link --format csv")
        self.wait_for(r"x,\\x1B\[2J\r\n")

    def test_every_kind_of_output_is_escaped_for_a_terminal(self) -> None:
        (self.folder / "odd.csv").write_text("id,a\x9b\u202e\nx,\x7f\u2067\n", encoding="utf-8")
        (self.folder / "odd.yaml").write_text(
            "into: h\nsources: {odd: odd.csv}\nvertices: [{label: v, source: odd, id: id}]\n"
            "tables: [{source: odd, into: '-', format: tsv}]"
        )
        for arguments, expected in {
            "load odd.yaml": "id\ta\\u009B\\u202E\r\nx\t\\u007F\\u2067\r\n",
            "export h --vertices v --format jsonl": r'{"_id":"x","a\u009B\u202E":"\u007F\u2067"}',
            "export h --format graphml": r">\u007F\u2067<",
            "info h --json": r'"a\u009B\u202E":"string"',
            "scan h": r'\u202E": string',
            "init odd.csv -o -": r'\u202E": string',
        }.items():
            process = self.start_on_terminal(arguments)
            self.wait_for(re.escape(expected))
            self.assertEqual(process.wait(), 0)


if __name__ == "__main__":
    unittest.main()
