"""Real Redis and Valkey servers on loopback, alone or as a cluster of three."""

import contextlib
from collections import Counter
from pathlib import Path
from typing import Any, Self

import redis
from databases import SERVERS
from loopback import free_ports, wait_until
from redis.backoff import NoBackoff
from redis.retry import Retry
from server_process import ServerProcess

PROGRAMS = {
    "redis6": SERVERS / "redis6/bin/redis-server",
    "redis7": SERVERS / "bin/redis-server",
    "valkey": SERVERS / "valkey/bin/valkey-server",
}
SLOTS = 16384


class Node(ServerProcess):
    def __init__(self, folder: Path, program: Path, *options: Any) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder)
        self.command = [
            program,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
            *map(str, options),
        ]
        self.client: Any = redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0))

    def answers(self) -> bool:
        with contextlib.suppress(redis.ConnectionError):
            return bool(self.client.ping())
        return False


class Server:
    """`client` reaches every key."""

    def __init__(self, folder: Path, brand: str) -> None:
        self.is_cluster = brand == "cluster"
        self.program = PROGRAMS.get(brand, PROGRAMS["redis7"])
        self.buses = free_ports(3) if self.is_cluster else []
        self.nodes = [
            Node(folder / f"node{bus}", self.program, "--cluster-enabled", "yes", "--cluster-port", bus)
            for bus in self.buses
        ] or [Node(folder, self.program)]
        self.port = self.nodes[0].port
        self.client: Any = self.nodes[0].client
        self.running = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as starting:
            for node in self.nodes:
                starting.enter_context(node)
            if self.is_cluster:
                self.form_cluster()
            self.running = starting.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.running.close()

    def form_cluster(self) -> None:
        for i, node in enumerate(self.nodes):
            node.client.execute_command("cluster", "addslotsrange", SLOTS * i // 3, SLOTS * (i + 1) // 3 - 1)
            node.client.execute_command("cluster", "set-config-epoch", i + 1)
        for node in self.nodes[1:]:
            node.client.execute_command("cluster", "meet", "127.0.0.1", self.port, self.buses[0])
        wait_until(
            lambda: all(b"state:ok" in n.client.execute_command("cluster", "info") for n in self.nodes)
        )
        self.client = redis.RedisCluster("127.0.0.1", self.port)

    def clear(self) -> None:
        for node in self.nodes:
            node.client.flushall()

    def calls(self) -> Counter[str]:
        """The commands that were run since the last call of this."""
        counts: Counter[str] = Counter()
        for node in self.nodes:
            for name, figures in node.client.info("commandstats").items():
                counts[name.removeprefix("cmdstat_")] += figures["calls"]
            node.client.config_resetstat()
        return counts
