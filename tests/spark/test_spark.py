"""A local load, which has its own tests against a model, is the oracle."""

import datetime
import decimal
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import edgemill
import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic
from databases import PASSWORD
from graph_servers import Neo4j, group
from kafka_broker import Broker
from processes import descendants, read

pytestmark = pytest.mark.filterwarnings("ignore::edgemill.RejectedRowsWarning")
COMMAND = Path(sys.executable).with_name("edgemill")
JOB = """
into: spread
shards: 3
sources: {accounts: "${ACCOUNTS}", transfers: transfers}
vertices: [{label: account, source: accounts, id: id, properties: {name: string, age: int32}}]
edges:
  - {label: transfer, source: transfers, from: &a {label: account, id: a}, to: &b {label: account, id: b},
     properties: {amount: int64}}
  - {label: uses, source: transfers, from: *a, to: {label: device, id: device}, key: [],
     properties: {amount: int64}}
"""


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("ACCOUNTS", "accounts.csv")


def write_payments(accounts, transfers, files=3):
    dice = random.Random(transfers)
    number = lambda: "n/a" if dice.random() < 0.01 else dice.randrange(100)  # noqa: E731
    account = lambda: f"a{dice.randrange(accounts)}"  # noqa: E731
    Path("job.yaml").write_text(JOB)
    rows = (f'{account()},"two\nlines {n}",{number()}\n' for n in range(4 * accounts))
    Path("accounts.csv").write_text("id,name,age\n" + "".join(rows))
    os.makedirs("transfers", exist_ok=True)
    for file in range(files):
        rows = (
            f"{account()},{account()},d{dice.randrange(999)},{number()}\n" for _ in range(transfers // files)
        )
        Path(f"transfers/{transfers}-{file}.csv").write_text("a,b,device,amount\n" + "".join(rows))


def printed(*words):
    return subprocess.run([COMMAND, *words], check=True, capture_output=True).stdout


def expect_same_as_local(mappings):
    local = edgemill.load("job.yaml", into="local")
    assert mappings == local.mappings
    assert local.rejected > 0
    printed("verify", "spread")
    for words in ["rejects", "export --vertices=account", "export --edges=transfer", "export --edges=uses"]:
        is_same = printed(*words.split(), "spread") == printed(*words.split(), "local")
        assert is_same, words
    assert printed("run", "pagerank", "spread", "--top", "9") == printed(
        "run", "pagerank", "local", "--top", "9"
    )


def test_a_load_equals_a_local_one_and_so_does_the_next(spark):
    write_payments(30_000, 300_000)
    report = edgemill.spark.load(spark, "job.yaml")
    assert not [note for note in report.notes if "driver" in note]
    expect_same_as_local(report.mappings)
    assert not edgemill.spark.load(spark, "job.yaml").changed
    Path("transfers/late.csv").write_text("a,b,device,amount\na1,a2,d1,5\na1,nobody,d1,6\na2,a1,new,7\n")
    expect_same_as_local(edgemill.spark.load(spark, "job.yaml").mappings)


def load_and_kill(spark, stages, group):
    """Kills an executor midway through a job of that many stages. Gives the report if that cost a task."""
    context, has_ended = spark.sparkContext, threading.Event()
    tracker = context.statusTracker()

    def is_midway(job):
        ids = sorted(tracker.getJobInfo(job).stageIds)
        last = tracker.getStageInfo(ids[-1])
        return len(ids) == stages and last and 0 < last.numCompletedTasks < last.numTasks - 2

    def kill_one():
        while not has_ended.wait(0.005):
            if any(map(is_midway, set(tracker.getJobIdsForGroup(group)) & set(tracker.getActiveJobsIds()))):
                victim = min(
                    pid for pid in descendants(os.getpid()) if "ExecutorBackend" in read(pid, "cmdline")
                )
                for pid in (victim, *descendants(victim)):
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                return

    context.setJobGroup(group, "")
    killer = threading.Thread(target=kill_one)
    killer.start()
    try:
        report = edgemill.spark.load(spark, "job.yaml")
    finally:
        has_ended.set()
        killer.join()
    time.sleep(0.5)
    ids = [stage for job in tracker.getJobIdsForGroup(group) for stage in tracker.getJobInfo(job).stageIds]
    infos = filter(None, map(tracker.getStageInfo, ids))
    return report if any(info.numFailedTasks or info.currentAttemptId for info in infos) else None


@pytest.mark.parametrize("stages", [1, 2], ids=["while reading", "after the shuffle"])
def test_a_killed_executor_loses_and_doubles_nothing(spark, stages):
    write_payments(30_000, 1_500_000, files=6)
    Path("job.yaml").write_text(JOB.replace("shards: 3", "shards: 8"))
    # The executor may happen to be idle.
    for attempt in range(4):
        shutil.rmtree("spread", ignore_errors=True)
        if report := load_and_kill(spark, stages, f"killed-{stages}-{attempt}"):
            break
    assert report
    expect_same_as_local(report.mappings)


ROAD = {
    "label": "road",
    "source": "roads",
    "from": {"label": "town", "id": "a"},
    "to": {"label": "town", "id": "b"},
}


def test_a_data_frame_keeps_its_types_and_is_known_by_its_rows(spark):
    frame = spark.range(500).selectExpr(
        "id % 40 AS a",
        "IF(id = 7, NULL, id % 31) AS b",
        "CAST(id / 8 AS DECIMAL(9, 3)) AS km",
        "TIMESTAMP '9999-12-31 01:02:03.000004' AS `ends at`",
        "array('x', string(id)) AS tags",
        "map('k', id) AS counts",
    )

    def load(roads):
        return edgemill.spark.load(spark, {"into": "g", "sources": {"roads": roads}, "edges": [ROAD]})

    report = load(frame)
    assert (report.loaded, report.rejected) == (499, 1)
    assert list(report.graph.edges("road"))[1] == {
        "_from": 1,
        "_to": 1,
        "km": decimal.Decimal("0.125"),
        "ends at": datetime.datetime(9999, 12, 31, 1, 2, 3, 4, datetime.UTC),
        "tags": ["x", "1"],
        "counts": {"k": 1},
    }
    assert not load(frame.repartition(7)).changed
    assert load(frame.where("a = 3")).loaded == 13
    assert not list(Path("g").glob(".*"))


def test_errors_are_those_of_a_local_load(spark):
    write_payments(100, 300)
    Path("transfers/z.csv").write_text('a,b,device,amount\na1,a2,d1,5\na1,"a2,d1,5\n')
    with pytest.raises(edgemill.DataError) as local:
        edgemill.load("job.yaml", into="local")
    with pytest.raises(edgemill.DataError) as spread:
        edgemill.spark.load(spark, "job.yaml")
    assert spread.value.problems == local.value.problems
    assert os.listdir("spread/segments") == []


def test_tasks_read_partitions_of_a_topic_from_where_they_were_left(spark, tmp_path):
    broker = Broker(tmp_path)
    broker.start()
    try:
        client = {"bootstrap.servers": broker.address, "log_level": 0}
        admin, producer = AdminClient(client), Producer({**client, "enable.idempotence": True})
        admin.create_topics([NewTopic("roads", 3)])["roads"].result()
        job = {"sources": {"roads": {"url": f"kafka://{broker.address}/roads"}}, "edges": [ROAD]}
        for first in (0, 100):
            for km in range(first, first + 100):
                road = {"a": f"t{km % 7}", "b": f"t{km % 5}" if km % 50 else None, "km": km}
                producer.produce("roads", json.dumps(road), partition=km % 3)
            assert producer.flush(60) == 0
            spread, local = edgemill.spark.load(spark, job, into="spread"), edgemill.load(job, into="local")
            assert (spread.loaded, spread.rejected, spread.notes) == (98, 2, local.notes)
            assert list(spread.graph.edges("road")) == list(local.graph.edges("road"))
            assert list(spread.graph.rejects()) == list(local.graph.rejects())
        assert not edgemill.load(job, into="spread").changed
    finally:
        broker.kill()


def test_executors_write_to_a_server(spark, tmp_path):
    write_payments(300, 3000)
    local = edgemill.load("job.yaml", into="local")
    expected = group(
        (f"{kind} {label}", json.loads(line))
        for kind, labels in {"vertices": ["account", "device"], "edges": ["transfer", "uses"]}.items()
        for label in labels
        for line in printed("export", "local", f"--{kind}", label, "--format", "jsonl").splitlines()
    )
    with Neo4j(tmp_path) as server:
        Path("job.yaml").write_text(f"{JOB}client: {{password: {json.dumps(PASSWORD)}}}\n")
        # With a new state everything is sent again, as by a retried task.
        for state in ("first", "second"):
            report = edgemill.spark.load(spark, "job.yaml", into=server.url(), state=state)
            assert not [note for note in report.notes if "driver" in note]
            assert (report.loaded, report.rejected) == (local.loaded, local.rejected)
            assert server.contents() == expected
        assert not edgemill.load("job.yaml", into=server.url(), state="first").changed

        # What was sent before the load failed is on record, so mending the file is seen as a change.
        roads = {"into": server.url(), "client": {"password": PASSWORD}, "sources": {"roads": "roads.csv"}}
        roads |= {"edges": [ROAD], "max_rejects": 0}
        Path("roads.csv").write_text("a,b\nOslo,\nOslo,Voss\n")
        with pytest.raises(edgemill.DataError, match="past max_rejects"):
            edgemill.spark.load(spark, roads)
        Path("roads.csv").write_text("a,b\nOslo,Voss\n")
        with pytest.raises(edgemill.UsageError, match="would double"):
            edgemill.spark.load(spark, roads)


def test_spark_submit_runs_a_job_with_speculation():
    write_payments(20_000, 200_000)
    eager = {
        "": "true",
        ".multiplier": "0",
        ".quantile": "0.01",
        ".interval": "10ms",
        ".minTaskRuntime": "0ms",
    }
    settings = [f"--conf=spark.speculation{name}={value}" for name, value in eager.items()]
    submit = [
        COMMAND.with_name("spark-submit"),
        "--master",
        "local-cluster[2,1,1024]",
        "--conf=spark.ui.enabled=false",
    ]
    command = [
        *submit,
        *settings,
        COMMAND.with_name("edgemill-spark.py"),
        "job.yaml",
        "--json",
        "--memory",
        "64M",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 3, done.stdout + done.stderr
    counts = json.loads(done.stdout.splitlines()[-1])["mappings"]
    expect_same_as_local({name: edgemill.Counts(**own) for name, own in counts.items()})
