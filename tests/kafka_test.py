"""Loads from a real Kafka broker. Arguments name the tests to run; the default is all."""

import json
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from confluent_kafka import Producer, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic  # type: ignore[attr-defined]
from kafka_broker import PASSWORD, USER, Broker
from loopback import free_ports, wait_until

# Edges with no key, so that a row loaded twice shows.
JOB = """
into: g
sources:
  roads: {source}
edges:
  - {{label: road, source: roads, from: {{label: town, id: a}}, to: {{label: town, id: b}},
     properties: {{km: int32}}}}
"""


def road(km: int) -> str:
    return json.dumps({"a": f"t{km % 7}", "b": f"t{km % 5}", "km": km})


class Case:
    """A topic, and a folder with a job that reads it."""

    def __init__(self, broker: Broker, folder: Path) -> None:
        self.broker, self.folder, self.topic = broker, folder, folder.name
        self.client: dict[str, Any] = {
            "bootstrap.servers": broker.address,
            "log_level": 0,
            "reconnect.backoff.max.ms": 200,
        }
        self.admin = AdminClient(self.client)
        folder.mkdir()
        self.write_job()

    def write_job(self, more: str = "", **options: Any) -> None:
        source = {"url": f"kafka://{self.broker.address}/{self.topic}", **options}
        (self.folder / "job.yaml").write_text(JOB.format(source=json.dumps(source)) + more)

    def create(self, partitions: int = 1) -> None:
        self.admin.create_topics([NewTopic(self.topic, partitions)])[self.topic].result()
        wait_until(lambda: self.topic in self.admin.list_topics().topics)

    def send(self, values: Iterable[str | None], partition: int = 0, producer: Any = None) -> None:
        if producer is None:
            producer = Producer({**self.client, "enable.idempotence": True, "compression.type": "zstd"})
        producer.list_topics(self.topic)
        for value in values:
            producer.produce(self.topic, value, partition=partition)
        assert producer.flush(60) == 0

    def remove_before(self, offset: int) -> None:
        for answer in self.admin.delete_records([TopicPartition(self.topic, 0, offset)]).values():
            answer.result()

    def run(self, *arguments: str, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            ["edgemill", *arguments], cwd=self.folder, capture_output=True, text=True, timeout=60, check=False
        )
        assert status in (None, done.returncode), (done.returncode, done.stderr)
        return done

    def load(self, *options: str, status: int = 0) -> tuple[int, int, int]:
        report = json.loads(self.run("load", "job.yaml", "--json", *options, status=status).stdout)
        return report["version"], report["loaded"], report["rejected"]

    def fails(self, status: int, *phrases: str) -> str:
        done = self.run("load", "job.yaml", status=status)
        assert done.stderr.startswith("error: "), done.stderr
        assert all(phrase in done.stderr for phrase in phrases), done.stderr
        return done.stdout + done.stderr

    def rows(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.run(*arguments, "--format", "jsonl").stdout.splitlines()]

    def kms(self, *options: str) -> list[int]:
        return sorted(row["km"] for row in self.rows("export", "g", "--edges", "road", *options))

    def count(self) -> int:
        return (
            json.loads(self.run("info", "g", "--json", status=None).stdout or "{}")
            .get("edges", {})
            .get("road", 0)
        )

    @contextmanager
    def following(self) -> Iterator[Any]:
        command = ["edgemill", "load", "job.yaml", "--follow"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as load:
            try:
                yield load
            finally:
                load.kill()


def test_partitions_and_reruns(case: Case) -> None:
    case.create(3)
    case.write_job("  - {label: back, source: roads, from: {label: town, id: b}, to: {label: town, id: a}}\n")
    for partition in range(3):
        case.send(map(road, range(partition, 30_000, 3)), partition)
    assert "t0" in case.run("check", "job.yaml").stdout
    assert case.load() == (1, 60_000, 0)
    assert case.load() == (1, 0, 0)
    case.send([road(30_000)], 1)
    assert case.load() == (2, 2, 0)
    assert case.kms() == list(range(30_001))
    assert case.rows("export", "g", "--edges", "back")[-1] == {"_from": "t0", "_to": "t5", "km": 30_000}
    assert case.admin.list_consumer_groups().result().valid == []


def test_positions_are_kept_as_released(case: Case) -> None:
    case.create(2)
    case.send(map(road, range(3)), 1)
    case.load()
    topic_id = case.admin.describe_topics(TopicCollection([case.topic]))[case.topic].result().topic_id
    with closing(sqlite3.connect(case.folder / "g/catalog.db")) as catalog:
        kept = catalog.execute("SELECT input, rows, hash FROM positions WHERE rows > 0").fetchall()
    assert kept == [(f"{case.topic}/1", 3, str(topic_id))], kept


def test_delimited(case: Case) -> None:
    case.create()
    case.write_job(format="csv", header=["a", "b", "km"], delimiter=";", null_values=["n/a"])
    case.send(['x;"open;1', '"Os;lo";"Ber\ngen";463\r\n', "x;y;2\nx;y;3", "Voss;007;n/a"])
    assert case.load(status=3) == (1, 2, 2)
    assert case.rows("export", "g", "--edges", "road") == [
        {"_from": "Os;lo", "_to": "Ber\ngen", "km": 463},
        {"_from": "Voss", "_to": "007", "km": None},
    ]


def test_hugegraph_loader(case: Case) -> None:
    case.create()
    case.send(["1|ann", "2"])
    source = {
        "type": "kafka",
        "bootstrap_server": case.broker.address,
        "topic": case.topic,
        "group": "g",
        "early_stop": True,
    }
    source |= {"format": "TEXT", "delimiter": "|", "header": ["id", "name"]}
    (case.folder / "struct.json").write_text(
        json.dumps({"vertices": [{"label": "v", "id": "id", "input": source}]})
    )
    (case.folder / "schema.groovy").write_text(
        "schema.propertyKey('name').create();"
        "schema.vertexLabel('v').useCustomizeNumberId().properties('name').create()"
    )
    words = ["hugegraph-loader", "-f", "struct.json", "-s", "schema.groovy", "--into", "g", "--json"]
    assert json.loads(case.run(*words).stdout)["read"] == 2
    case.send(["3|cy"])
    assert json.loads(case.run(*words).stdout)["read"] == 1
    assert case.run("export", "g", "--vertices", "v").stdout == '_id,name\n1,ann\n2,""\n3,cy\n'


def test_windows(case: Case) -> None:
    case.create(2)
    case.write_job(window={"rows": 4})
    case.send(map(road, range(5)), 0)
    case.send(map(road, range(5, 10)), 1)
    assert case.load() == (3, 10, 0)
    assert [case.kms("--at", version) for version in "123"] == [list(range(end)) for end in (4, 8, 10)]
    assert case.load() == (3, 0, 0)


def test_rejects(case: Case) -> None:
    case.create()
    bad = [
        "{oops",
        None,
        "",
        road(8) + "\n" + road(9),
        '{"a": "x\ny", "b": "z"}',
        '{"a":"x","b":"y","km":"?"}',
    ]
    case.send([road(1), *bad, ' {\r\n  "a": "x",\n  "b": "y", "km": 2\n} \n'])
    assert case.load(status=3) == (1, 2, 6)
    rejects = case.rows("rejects", "g")
    assert [(row["path"], row["line"], row["text"] or "") for row in rejects] == [
        (f"{case.topic}/0", offset, text or "") for offset, text in enumerate(bad, 1)
    ]
    assert ["tombstone" in row["reason"] for row in rejects] == [False, True, True, False, False, False]
    case.write_job(null_values=["?"])
    assert case.load("--retry-rejects", status=3) == (2, 1, 5)
    assert [row["km"] for row in case.rows("export", "g", "--edges", "road")] == [1, 2, None]
    # One bad message does not hold up the topic.
    case.send(["{oops"])
    assert case.load(status=3) == (3, 0, 1)


def test_transactions(case: Case) -> None:
    case.create()
    producer = Producer({**case.client, "transactional.id": "t"})
    producer.init_transactions()

    def begin(kms: list[int]) -> None:
        producer.begin_transaction()
        case.send(map(road, kms), producer=producer)

    for kms, end in ([1, 2], producer.commit_transaction), ([3], producer.abort_transaction):
        begin(kms)
        end()
    begin([4])
    assert case.load() == (1, 2, 0)
    assert case.load() == (1, 0, 0)
    # What lies between the last loaded message and the open transaction is no loss.
    case.remove_before(5)
    producer.commit_transaction()
    wait_until(lambda: case.load()[0] == 2)
    begin([5])
    producer.abort_transaction()
    assert case.load() == (2, 0, 0)
    assert case.kms() == [1, 2, 4]


def test_lost_offsets(case: Case) -> None:
    case.create()
    case.send(map(road, range(5)))
    case.remove_before(2)
    assert case.load() == (1, 3, 0)
    case.send(map(road, range(5, 10)))
    case.remove_before(8)
    case.fails(1, f"{case.topic}/0: offsets 5 to 7 were removed", "--reload")
    assert case.kms() == [2, 3, 4]
    assert case.load("--reload") == (2, 2, 0)
    assert case.kms() == [8, 9]

    case.admin.delete_topics([case.topic])[case.topic].result()
    case.create()
    for kms in range(3), range(3, 20):  # short of the stored offset, then past it
        case.send(map(road, kms))
        case.fails(1, "created again", "offset 10", "--reload")
    assert case.load("--reload") == (3, 20, 0)


def test_follow_through_kills(case: Case) -> None:
    case.create(2)
    case.write_job(window={"rows": 20})
    dice = random.Random(4)
    for turn in range(8):
        with case.following() as load:
            case.send(map(road, range(turn * 200, turn * 200 + 200)), turn % 2)
            said = load.stderr.readline()
            assert said.startswith("version "), said
            time.sleep(dice.uniform(0, 0.02))
    with case.following() as load:
        wait_until(lambda: case.count() >= 1600)
        case.admin.create_partitions([NewPartitions(case.topic, 3)])[case.topic].result()
        case.send([road(1600)], 2)
        case.send([road(1601)], 0)
        wait_until(lambda: case.count() >= 1602)
        load.send_signal(signal.SIGINT)
        assert load.wait() == 0, load.stderr.read()
    assert case.kms() == list(range(1602))


def test_empty_topic(case: Case) -> None:
    case.create()
    case.write_job(format="tsv", header=["a", "b", "km"])
    case.run("check", "job.yaml")
    with case.following() as load:
        time.sleep(0.5)
        case.send(["x\ty\t7"])
        assert load.stderr.readline().startswith("version 1 ")
    assert case.kms() == [7]


def test_mistakes(case: Case) -> None:
    case.fails(2, f'has no topic "{case.topic}"')
    assert case.topic not in case.admin.list_topics().topics
    case.write_job(path="a.csv", format="csv", skip_lines=1, client={"isolation.level": "read_uncommitted"})
    case.fails(
        2, "path does not apply", "skip_lines does not apply", "header: [", 'cannot set "isolation.level"'
    )
    assert not (case.folder / "g").exists()


def test_passwords(case: Case) -> None:
    case.create()
    case.send([road(1)])
    url = f"kafka://{case.broker.sasl_address}/{case.topic}"
    login = {"security.protocol": "sasl_plaintext", "sasl.mechanism": "PLAIN", "sasl.username": USER}
    case.write_job(url=url, client={**login, "sasl.password": "wrong-s3cret"})
    said = case.fails(1, "refused the login")
    case.write_job(client={"sasl.pasword": PASSWORD, "security.protocol": PASSWORD, f"a={PASSWORD}": ""})
    said += case.fails(2, 'no setting "sasl.pasword"', 'wrong value for "security.protocol"')
    case.write_job(client={"security.protocol": "sasl_plaintext", "sasl.mechanism": PASSWORD})
    said += case.fails(2, "cannot be used")
    case.write_job(url=f"kafka://{USER}:{PASSWORD}@{case.broker.address}/{case.topic}")
    said += case.fails(2, "url is not of the form")
    case.write_job(url=url, client={**login, "sasl.password": PASSWORD, "debug": "all"})
    done = case.run("load", "job.yaml")
    assert case.kms() == [1]
    assert "rdkafka" not in done.stderr
    assert "s3cret" not in said + done.stdout + done.stderr
    assert not any(
        b"s3cret" in file.read_bytes() for file in (case.folder / "g").rglob("*") if file.is_file()
    )


def test_absent_broker(case: Case) -> None:
    """It comes last, as it leaves the broker stopped."""
    case.create()
    case.send([road(1)])
    closed = Case(case.broker, case.folder / "closed")
    closed.write_job(url=f"kafka://127.0.0.1:{free_ports(1)[0]}/roads")
    with case.following() as load:
        wait_until(lambda: case.count() == 1)
        case.broker.kill()
        # The broker starts while the other load waits in vain.
        with closed.following() as doomed:
            start = time.monotonic()
            case.broker.start()
            waited = time.monotonic() - start
            said = doomed.communicate(timeout=max(12 - waited, 1))[1]
        assert doomed.returncode == 1 and said.startswith("error: "), said
        assert "does not answer" in said and "Connection refused" in said, said
        case.send([road(2)])
        wait_until(lambda: load.poll() is not None or case.count() == 2)
        case.broker.kill()
        time.sleep(0.3)
        load.send_signal(signal.SIGINT)
        assert load.wait() == 0, load.stderr.read()
    assert case.kms() == [1, 2]


def main(folder: Path) -> None:
    tests = {name[5:]: test for name, test in globals().items() if name.startswith("test_")}
    broker = Broker(folder)
    try:
        broker.start()
        for name in sys.argv[1:] or tests:
            start = time.monotonic()
            tests[name](Case(broker, folder / name))
            print(f"{name}: {time.monotonic() - start:.1f} s", flush=True)
    finally:
        broker.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="edgemill-kafka-") as name:
        main(Path(name))
