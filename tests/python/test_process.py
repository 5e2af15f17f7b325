"""What needs a Python of its own: imports, Ctrl-C, progress and the README."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import edgemill
import pytest

PROJECT = Path(__file__).resolve().parents[2]
RING = """
import edgemill
open("ring.csv", "w").write("a,b\\n" + "".join(f"{i},{j}\\n" for i in range(60) for j in range(60)))
ends = {"from": {"label": "v", "id": "a"}, "to": {"label": "v", "id": "b"}}
job = {"into": "g", "sources": {"s": "ring.csv"}, "edges": [{"label": "e", "source": "s", **ends}]}
"""


def python(code):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("order", ["edgemill, pyarrow.parquet, duckdb", "duckdb, pyarrow.parquet, edgemill"])
def test_it_imports_beside_pyarrow(order):
    code = f"""import {order}
pyarrow.parquet.write_table(pyarrow.table({{"id": [1, 2], "at": ["2024-07-01 12:00", None]}}), "v.parquet")
mapping = {{"label": "v", "source": "s", "id": "id", "properties": {{"at": "timestamp"}}}}
source = {{"path": "v.parquet", "time_zone": "Europe/Oslo"}}
report = edgemill.load({{"into": "g", "sources": {{"s": source}}, "vertices": [mapping]}})
report.graph.vertices("v").write("w.parquet")
print(pyarrow.parquet.read_table("w.parquet")["at"][0], duckdb.sql("FROM 'w.parquet'").shape)
"""
    assert python(code).stdout == "2024-07-01 10:00:00+00:00 (2, 2)\n"


@pytest.mark.parametrize(
    "call",
    [
        "edgemill.load(job | {'max_rate': {'rows': 10}}, reload=True)",
        "edgemill.load(job, follow=True)",
        "edgemill.run('pagerank', 'g', iterations=10**9)",
        "edgemill.run('cycles', 'g', hops=9)",
        "edgemill.run(Endless(), 'g')",
        "edgemill.sql('SELECT count(*) FROM e a, e b, e c, e d', 'g')",
    ],
)
def test_other_threads_run_and_ctrl_c_stops_it(call):
    code = f"""{RING}
import polars, threading
class Endless(edgemill.Program):
    def init(self, context): context.keep_active()
    def compute(self, context, messages): context.keep_active()
edgemill.load(job)
threading.Timer(0.3, lambda: print("busy", flush=True)).start()
try:
    {call}
except KeyboardInterrupt:
    print(edgemill.Graph("g").version, threading.active_count())
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "busy\n"
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=20)[0], process.returncode) == ("1 1\n", 0)
        finally:
            process.kill()


def test_it_exits_while_a_daemon_thread_works():
    python(f"""{RING}
import threading, time
class Endless(edgemill.Program):
    def init(self, context): context.keep_active()
    def compute(self, context, messages): context.keep_active()
threading.Thread(target=edgemill.run, args=(Endless(), edgemill.load(job).graph), daemon=True).start()
time.sleep(0.3)""")


def test_progress_is_shown_on_request():
    slow = RING + "job['max_rate'] = {'rows': 3000}\n"
    assert re.search(
        r"\d+% +[\d,]+ rows +\w+ing 'e:s'", python(slow + "edgemill.load(job, progress=True)").stderr
    )
    assert python(slow + "edgemill.load(job, reload=True)").stderr == ""
    counts = python(slow + "edgemill.load(job, reload=True, progress=lambda p: print(p.rows))").stdout.split()
    assert len(counts) > 1 and counts == sorted(counts, key=int)


def test_the_examples_in_the_manual_run_and_have_right_types():
    (first,) = re.findall(r"```python\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)
    assert len(first.splitlines()) <= 10
    assert re.search(r"Oslo +0\.0\n.*Bergen +463\.0\n.*Voss +565\.0", python(first).stdout)
    others = "".join(re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.S))
    python(first + others)
    Path("examples.py").write_text(first + others)
    subprocess.run(
        [sys.executable, "-m", "mypy", "--disable-error-code", "import-untyped", "examples.py"], check=True
    )


def test_the_prompt_knows_its_terminal():
    ours, theirs = os.openpty()
    command = [Path(sys.executable).parent / "edgemill", "sql"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env={"TERM": "xterm"}
    ) as process:
        shown = b""
        while b"sql>" not in shown:
            shown += os.read(ours, 1000)
        process.kill()
    assert b"dumb" not in shown


def test_the_wheel_gives_the_command():
    done = subprocess.run(
        [Path(sys.executable).parent / "edgemill", "--version"], capture_output=True, text=True, check=True
    )
    assert done.stdout == f"edgemill {edgemill.__version__}\n"
