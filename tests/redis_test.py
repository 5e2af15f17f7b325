"""Queries and loads a real Redis. The first argument is its brand; more name the tests to run."""

import os
import sys
import tempfile
from pathlib import Path

from redis_cases import SUITE
from redis_servers import Server
from sanitizers import HOSTING, IS_SANITIZED

if __name__ == "__main__":
    # This process loads the SQLite extension.
    if IS_SANITIZED and not os.environ.pop("LD_PRELOAD", ""):
        os.execve(sys.executable, sys.orig_argv, os.environ | HOSTING)
    brand, *names = sys.argv[1:]
    with (
        tempfile.TemporaryDirectory(prefix="edgemill-redis-") as folder,
        Server(Path(folder), brand) as server,
    ):
        sys.exit(SUITE.run(brand, server, Path(folder), names, lambda _: server.clear()))
