"""Queries and loads a real Redis. The first argument is its brand; more name the tests to run."""

import sys
import tempfile
from pathlib import Path

from redis_cases import SUITE
from redis_servers import Server

if __name__ == "__main__":
    brand, *names = sys.argv[1:]
    with (
        tempfile.TemporaryDirectory(prefix="edgemill-redis-") as folder,
        Server(Path(folder), brand) as server,
    ):
        sys.exit(SUITE.run(brand, server, Path(folder), names, lambda _: server.clear()))
