"""A real Kafka broker of one node, on free loopback ports, for kafka_test.py."""

import socket
import subprocess
import time
from pathlib import Path

from loopback import free_ports
from maven import fetch_jars

USER, PASSWORD = "loader", "right-s3cret-word"
SETTINGS = """
process.roles=broker,controller
node.id=1
log.dirs={folder}/log
listeners=PLAINTEXT://127.0.0.1:{0},SASL_PLAINTEXT://127.0.0.1:{1},CONTROLLER://127.0.0.1:{2}
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
controller.quorum.voters=1@127.0.0.1:{2}
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_plaintext.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
log.cleaner.dedupe.buffer.size=2097152
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
"""


class Broker:
    def __init__(self, folder: Path) -> None:
        self.ports = free_ports(3)
        self.address, self.sasl_address = (f"127.0.0.1:{port}" for port in self.ports[:2])
        self.settings, self.output = folder / "broker.properties", folder / "broker.out"
        self.settings.write_text(SETTINGS.format(*self.ports, folder=folder, user=USER, password=PASSWORD))
        self.java = ["java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        self.java += ["-cp", f"{fetch_jars('kafka')}/*"]
        storage = ["kafka.tools.StorageTool", "format", "-t", "A" * 21 + "Q", "-c", str(self.settings)]
        done = subprocess.run([*self.java, *storage], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self) -> None:
        with self.output.open("a") as output:
            command = [*self.java, "kafka.Kafka", str(self.settings)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        deadline = time.monotonic() + 120
        while True:
            assert self.process.poll() is None and time.monotonic() < deadline, self.output.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.ports[0])) == 0:
                    return
            time.sleep(0.1)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
